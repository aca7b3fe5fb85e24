import java.io.BufferedReader;
import java.io.FileReader;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import weka.classifiers.Classifier;
import weka.core.Instances;
import weka.core.Utils;

/**
 * Weka's side of benchmarks/models.py. Each line of input gives a classifier, its options, and the
 * files to train and to test on, separated by tabs. It prints this thread's CPU seconds for both.
 */
public class WekaModels {
    public static void main(String[] unused) throws Exception {
        System.setErr(new PrintStream(OutputStream.nullOutputStream())); // Warnings cost time.
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            String[] fields = line.split("\t");
            Instances training = read(fields[2]), test = read(fields[3]);
            double first = mean(fields, training, test, 0.4); // This run warms up the JVM.
            System.out.println(first > 2 ? first : mean(fields, training, test, 0.2));
        }
    }

    static double mean(String[] fields, Instances training, Instances test, double seconds)
            throws Exception {
        double start = now();
        int rounds = 0;
        for (; now() - start < seconds; rounds++) {
            Classifier model = Classifier.forName(fields[0], Utils.splitOptions(fields[1]));
            model.buildClassifier(training);
            for (int row = 0; row < test.numInstances(); row++) {
                model.distributionForInstance(test.instance(row));
            }
        }
        return (now() - start) / rounds;
    }

    static double now() {
        return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() / 1e9;
    }

    static Instances read(String file) throws Exception {
        Instances data = new Instances(new BufferedReader(new FileReader(file)));
        data.setClassIndex(data.numAttributes() - 1);
        return data;
    }
}

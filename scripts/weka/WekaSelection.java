import java.io.BufferedReader;
import java.io.FileReader;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.Random;
import weka.attributeSelection.BestFirst;
import weka.attributeSelection.WrapperSubsetEval;
import weka.classifiers.bayes.AODE;
import weka.core.Instances;

/**
 * Weka's side of benchmarks/selection.py. For each ARFF file, prints the CPU seconds of this thread
 * in wrapper selection, the subset chosen, and each row's inner fold, separated by tabs.
 */
public class WekaSelection {
    public static void main(String[] files) throws Exception {
        for (String file : files) {
            Instances data = new Instances(new BufferedReader(new FileReader(file)));
            data.setClassIndex(data.numAttributes() - 1);
            long start = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
            int[] subset = select(data);
            long used = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - start;
            System.out.println(
                used / 1e9 + "\t" + Arrays.toString(subset) + "\t" + Arrays.toString(folds(data)));
        }
    }

    static int[] select(Instances data) throws Exception {
        WrapperSubsetEval wrapper = new WrapperSubsetEval();
        wrapper.setClassifier(new AODE());
        wrapper.setFolds(5);
        wrapper.setThreshold(-1); // One cross-validation for each subset, not up to five.
        wrapper.buildEvaluator(data);
        return new BestFirst().search(wrapper, data);
    }

    /** The wrapper's folds, found by making them again with each row's number as its weight. */
    static int[] folds(Instances data) {
        Instances numbered = new Instances(data);
        for (int row = 0; row < numbered.numInstances(); row++) {
            numbered.instance(row).setWeight(row);
        }
        numbered.randomize(new Random(1));
        numbered.stratify(5);
        int[] folds = new int[numbered.numInstances()];
        for (int fold = 0; fold < 5; fold++) {
            Instances test = numbered.testCV(5, fold);
            for (int row = 0; row < test.numInstances(); row++) {
                folds[(int) test.instance(row).weight()] = fold;
            }
        }
        return folds;
    }
}

"""Write data for Weka 3.6, and compile the Java programs that call it. This needs a JDK."""

import subprocess
from pathlib import Path

import numpy as np

from relctx.learning.frames import NUMERIC, Frame

JAR = Path("/usr/share/java/weka.jar")


def java_command(driver: str, jar: Path) -> list[str]:
    """Compile the Java class `driver` into the working folder, and return its command."""
    source = Path(__file__).with_name(f"{driver}.java")
    subprocess.run(["javac", "-cp", jar, "-d", ".", source], check=True)
    return ["java", "-cp", f"{jar}:.", driver]


def write_arff(frame: Frame, path: Path) -> Path:
    kinds = [
        "numeric" if size == NUMERIC else "{" + ",".join(map(str, range(size))) + "}"
        for size in (*frame.sizes, frame.n_classes)
    ]
    header = [f"@attribute a{j} {kind}" for j, kind in enumerate(kinds)]
    table = np.column_stack([frame.values, frame.labels])
    rows = [",".join(f"{value:.17g}" for value in row).replace("nan", "?") for row in table]
    path.write_text("\n".join(["@relation data", *header, "@data", *rows]))
    return path

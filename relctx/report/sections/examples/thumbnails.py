"""The first screens of example pages, as a figure for a paper."""

import io

from matplotlib.figure import Figure
from matplotlib.image import imread

from relctx.output.charts import COLUMN_INCHES, Chart, file_name
from relctx.output.vocabulary import Vocabulary
from relctx.report.parts.example_pages import Examples


def thumbnail_chart(examples: Examples, vocabulary: Vocabulary) -> Chart | None:
    """A row of pictures for each end of the feature, unless a page lacks its picture."""
    if not all(page.thumbnail for page in examples.pages):
        return None
    figure = Figure((COLUMN_INCHES, 1.9))
    grid = figure.add_gridspec(len(examples.ends), max(map(len, examples.ends.values())))
    for row, (end, pages) in enumerate(examples.ends.items()):
        for column, page in enumerate(pages):
            picture = imread(io.BytesIO(page.thumbnail or b""), "jpeg")
            axes = figure.add_subplot(grid[row, column], xticks=[], yticks=[])
            axes.imshow(picture, cmap="gray", interpolation="none")
            axes.spines[:].set_visible(True)
            axes.set(xlabel=page.shown_value, ylabel="" if column else end)
    description = (
        f"The first screens of example {vocabulary.plural('page')} "
        f"{vocabulary.place(examples.context, examples.group)}, each with its value of "
        f"{vocabulary.the_feature(examples.feature)}."
    )
    return Chart(file_name("examples", vocabulary.feature(examples.feature)), description, figure)

"""Figures with a cell for each task and library."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from cipherstats import labels, views
from cipherstats.keys import TASK
from cipherstats.plots import layout, style
from cipherstats.plots.layout import Chart


def support(cases: pd.DataFrame, *, limit: int = 240) -> Iterator[Chart]:
    """Which library could do which task, from a table with one `status` per case and launch."""
    colours = {"measured": "#bfe3d6", "partly": "#f7e3a1", "unsupported": "#e4e4e4"}
    colours["failed"] = "#f0b08a"
    caption = (
        "What was measured. A task is partly measured if some of its sizes or launches were not; "
        "a blank was not planned."
    )
    table = views.support(cases)
    for sheet in layout.sheets(table, TASK, limit=limit, per_figure=layout.ROWS_PER_FIGURE):
        names = list(style.looks(pd.concat(sheet.groups)))
        found = [
            {labels.contender(row): row["status"] for row in rows.to_dict("records")}
            for rows in sheet.groups
        ]
        words = pd.DataFrame(found, columns=names).fillna("")
        with style.house_style():
            figure = Figure((layout.WIDTH_INCHES, 1.1 + 0.24 * len(words)), layout="constrained")
            axes = sns.heatmap(
                words.map(lambda word: ["", *colours].index(word)),
                annot=words if len(names) <= 7 else words.map(lambda word: word[:4]),
                fmt="",
                annot_kws={"color": "#222222"},
                cmap=["white", *colours.values()],
                vmin=0,
                vmax=len(colours),
                cbar=False,
                linewidths=1.5,
                xticklabels=False,
                yticklabels=False,
                ax=figure.add_subplot(),
            )
            tasks = [style.plain(labels.task(rows.iloc[0].to_dict()), 44) for rows in sheet.groups]
            axes.set_yticks(np.arange(len(tasks)) + 0.5, tasks)
            heads = [style.plain(name, 24).replace(" (", "\n(") for name in names]
            crowded = (
                len(names) * max(len(line) for head in heads for line in head.split("\n")) > 80
            )
            axes.set_xticks(np.arange(len(names)) + 0.5, heads, rotation=90 * crowded)
            figure.set_figheight(figure.get_figheight() + crowded)
            axes.tick_params(labeltop=True, labelbottom=False)
            chart = sheet.chart(figure, caption)
        yield chart

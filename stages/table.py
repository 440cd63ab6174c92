"""Put all runs in one table, which always shows the position baseline."""

from viewcurve import files, params, paths, standings
from viewcurve.evaluation import results
from viewcurve.tables import writer


def main() -> None:
    rows = [row for task in params.section("tasks") for row in standings.of_task(task)]
    writer.write(paths.RESULTS, results.table(rows))
    files.write_text(paths.RESULTS.with_suffix(".md"), results.markdown(rows))

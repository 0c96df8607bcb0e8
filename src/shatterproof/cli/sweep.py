"""``shatterproof sweep``."""

from shatterproof.cli.common import AsJson, File, print_json, print_text, warn
lazy from shatterproof.experiments.sweep import sweep as run_sweep


def sweep(
    config: File,
    /,
    *,
    out: str,
    scheduler: str | None = None,
    jobs: int | None = None,
    as_json: AsJson = False,
) -> None:
    """Run learning curves over a grid, and plot them. Run it again to resume, or after extending the grid.

    Parameters
    ----------
    config
        A TOML file with traces = "FILE" or task = "NAME", and the lists learners, examples and seeds.
        Optional keys include steps, supervision, test_examples and target_error.
    out
        A new folder, or this sweep's own, for results.csv, curves.png, curves.pdf and report.html.
    scheduler
        The address of a Dask scheduler, whose workers then run the cells.
    jobs
        The number of processes on this machine. The default is one for each core.
    """
    result = run_sweep(config, out, scheduler=scheduler, jobs=jobs)
    if as_json:
        print_json(result.as_dict())
    else:
        print_text(f"{result}\nWrote results.csv, curves.png, curves.pdf and report.html in {out}.")
    if result.failures:
        warn(f"shatterproof: {len(result.failures):,} cells failed; the report gives the causes.")

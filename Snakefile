# snakemake --cores 8 quick    every table, figure and claim at a small size, with no network
# snakemake --cores 8          both papers at full size, and the benchmarks beyond them
# snakemake --cores 8 papers   only the two papers' tables, figures and claims
# snakemake --cores 8 claims   the tables and the claims; `tables` and `quick_tables` only the tables
# snakemake --cores 8 panel    the broad test of clusterers, which the default target leaves out
# snakemake --cores 8 streams  streams that change, which the default target leaves out too
# snakemake --cores 1 report   the full report from the committed results, with no download or fit
#
# A file such as results/paper/figures/rank_influence.png is a target too, and runs only what it needs.
#
# docs/suite.md lists the settings. The rules are part of the package, so that an installed copy
# can run them too: see workflow/streambasis_bench/rules/.

from importlib.resources import files


include: str(files("streambasis_bench") / "rules" / "workflow.smk")


# Snakemake ignores the default target of an included file.
rule everything:
    default_target: True
    input:
        rules.all.input,

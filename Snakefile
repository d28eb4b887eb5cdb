# snakemake --cores 8 quick    every table, figure and claim at a small size, with no network
# snakemake --cores 8          both papers at full size, and the benchmarks beyond them
# snakemake --cores 8 papers   only the two papers' tables, figures and claims
# snakemake --cores 8 claims   only the claims; `tables` and `quick_tables` make only the tables
# snakemake --cores 8 panel    the broad test of clusterers, which the default target leaves out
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

# Snakemake reads this by itself. `streambasis reproduce` passes the same flags.
keep-going: true
rerun-incomplete: true
scheduler: greedy

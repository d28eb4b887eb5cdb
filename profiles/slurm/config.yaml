# snakemake --profile profiles/slurm
# Needs the extra `cluster`, and a folder that all nodes share. Every rule states its memory and
# time. Add your site's names with --default-resources slurm_account=NAME slurm_partition=NAME.
executor: slurm
jobs: 50
latency-wait: 60

global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: tally
    # Docker's DNS gives an address for each worker, so --scale needs no change here.
    dns_sd_configs:
      - names: [worker, collector]
        type: A
        port: 8080
        refresh_interval: 10s

  - job_name: tally-archive
    static_configs:
      - targets: ["archive:8080"]

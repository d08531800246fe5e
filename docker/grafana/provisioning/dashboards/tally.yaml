apiVersion: 1
providers:
  - name: tally
    type: file
    options:
      path: /etc/grafana/dashboards

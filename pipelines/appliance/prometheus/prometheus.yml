# Watches a fleet of gst-npu services. List each board under targets.

global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: gst-npu
    # With tls-certificate on the boards, add: scheme: https
    basic_auth:
      username: admin
      password_file: gst-npu-password
    static_configs:
      - targets:
          - 192.0.2.11:8080
          - 192.0.2.12:8080

retries: 3
timeout: 90
verbose: false
region: north

retries: 3
timeout: 30
verbose: false
region: north

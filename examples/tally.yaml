# One file serves every command: tally --config examples/tally.yaml run
# docs/reference/settings.md lists all keys.

kafka: localhost:9092
topic: events
redis: redis://localhost:6379 # keep a password out of this file: set TALLY_REDIS
name: tally

# Fixed when the store is made.
zone: UTC
resolution: day

# Everything is kept unless you set this, which deletes older months and drops events dated in them.
# Thirteen let a month be compared with last year's.
# retention: 13 months

http: 127.0.0.1:8080 # any other address needs TALLY_TOKEN

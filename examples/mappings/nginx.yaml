# Listing views from nginx's access log, without robots. Try it:
#   tally preview --config nginx.yaml nginx.jsonl
#
# log_format tally escape=json '{"time":"$time_iso8601","status":"$status","url":"$request_uri",'
#                              '"referer":"$http_referer","agent":"$http_user_agent"}';
topics:
  access:
    if: >-
      record.status < 400 && record.url.matches('^/listing/[0-9]')
      && !record.agent.matches('(?i)bot|crawl|spider')
    event: {const: view}
    counters:
      - kind: listing
        entity: {expr: "regex.extract(record.url, '^/listing/([0-9]+)')"}
      - kind: source
        entity:
          - {expr: "url.param(record.url, 'utm_source')"}
          - {expr: "url.domain(record.referer)"}
          - {const: direct}

# Snowplow-style enriched events, in their flattened JSON form. Try it:
#   tally preview --config snowplow.yaml snowplow.jsonl
zone: America/New_York
topics:
  enriched:
    time: [derived_tstamp, collector_tstamp]
    # These times are UTC, whether or not they say so.
    time-zone: UTC
    id: event_id
    visitor: domain_userid
    where:
      "contexts_com_iab_snowplow_spiders_and_robots_1[].spiderOrRobot": {not: true}
    counters:
      - kind: page
        entity: page_urlpath
        event: event_name
        where: {event_name: page_view}
      - kind: listing
        entity: "contexts_com_example_listing_1[].id"
        event: [se_action, event_name]
        where: {contexts_com_example_listing_1: {present: true}}

# Page views and revenue from GA4's BigQuery export, saved as JSON lines. Try it:
#   tally preview --config ga4.yaml ga4.jsonl
topics:
  ga4:
    time: event_timestamp
    time-format: micros
    counters:
      - kind: page
        where: {event_name: page_view}
        entity: {expr: "url.tidyPath(ga4.param(record.event_params, 'page_location'))"}
        event: event_name
      - kind: product
        where: {event_name: purchase}
        entity: "items[].item_id"
        event: {const: revenue-cents}
        count: "items[].item_revenue"
        scale: 2

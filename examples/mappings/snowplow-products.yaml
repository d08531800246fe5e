# Product views from Snowplow's enriched events, whose unstruct_event and contexts are JSON inside a text. Try it:
#   tally preview --config snowplow-products.yaml snowplow-products.jsonl
topics:
  enriched:
    id: event_id
    time: derived_tstamp
    time-zone: UTC
    where: {event_name: snowplow_ecommerce_action}
    if: "json.parse(record.unstruct_event).data.data.type == 'product_view'"
    kind: product
    event: {const: view}
    entity:
      expr: >-
        json.parse(record.contexts).data
        .filter(context, context.schema.contains('.ecommerce/product/'))
        .map(context, context.data.id)

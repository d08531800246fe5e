# Counts the messages shop.Order of the topic orders. With a schema registry, add --registry URL.
# For messages without Confluent's framing, add:
#   --wire protobuf-bare --schema shop/order.proto --message Order
topics:
  orders:
    id: order_id
    time: changed_at
    where: {is_test: false}
    counters:
      - {kind: product, entity: "lines[].product.id", event: status, count: "lines[].quantity"}
      - kind: product
        entity: "lines[].product.id"
        event: {const: cents}
        count: "lines[].cents"
        where: {status: PLACED}
      - {kind: campaign, entity: campaign_ids, event: status}
      - {kind: coupon, entity: coupon, event: status}
      - {kind: channel, entity: labels.channel, event: payment}

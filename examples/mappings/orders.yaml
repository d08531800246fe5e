# Units sold, from a spreadsheet's export. Try it:
#   tally preview --config orders.yaml orders.csv
topics:
  orders:
    kind: product
    entity: productId
    event: {const: sold}
    count: quantity
    time: orderedAt
    time-format: "dd/MM/yyyy HH:mm"
    where: {status: {not: cancelled}}

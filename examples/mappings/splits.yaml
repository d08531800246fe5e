# Tally's own events, kept apart by device and country. Try it:
#   tally preview --config splits.yaml splits.jsonl
# Then ask, for instance: tally query --all --by device --where country=NO
topics:
  events:
    kind: listing
    split:
      device: [mobile, desktop]
      country: {path: [props.country, geo.country], values: [DE, NO, SE]}

# A listings site with two topics. Try it:
#   tally preview --config listings.yaml --topic clicks listings-clicks.jsonl
zone: Europe/Berlin
topics:
  # One record for each page of results.
  searches:
    time: searchedAt
    id: searchId
    where: {isRobot: false}
    counters:
      - {kind: listing, entity: "results[].id", event: {const: impression}}
      - {kind: category, entity: category, event: {const: search}}

  clicks:
    time: at
    id: clickId
    event: action
    allowed-events: [view, phone, email, save]
    where: {isRobot: false}
    counters:
      - {kind: listing, entity: listing.id}
      # A private seller's listing has no agency, and counts under listing alone.
      - {kind: agency, entity: listing.agencyId}

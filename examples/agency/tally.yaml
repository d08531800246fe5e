# Counts each event for its agency, broken down by listing.
topics:
  events:
    counters:
      - {kind: agency, entity: agencyId, event: action, breakdown: {listing: listingId}}

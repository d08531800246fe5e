openapi: 3.1.0
info:
  title: Tally
  version: "1"
  description: Counts of a website's events by entity and calendar period.
security: [{}, {token: []}]
paths:
  /v1/counts:
    get:
      operationId: getCounts
      security: [{}, {token: []}, {scoped: []}]
      summary: Totals and zero-filled series for each entity and event
      description: The URL and headers may take 65536 bytes.
      parameters: &countParameters
        - name: entity
          in: query
          schema: {type: array, maxItems: 20000, items: {type: string, minLength: 1}}
        - name: all
          in: query
          schema: &all {type: boolean, description: "The sum over all entities, in place of a list."}
        - name: kind
          in: query
          schema: {$ref: "#/components/schemas/Kind"}
        - name: event
          in: query
          schema: &events
            type: array
            maxItems: 100
            items: {type: string}
            description: Only these events, each listed even if it has no counts.
        - name: where
          in: query
          schema: &where
            type: array
            maxItems: 256
            items: {type: string, examples: [device=mobile]}
            description: Only counts with these values of split fields. Values of one field are alternatives.
        - name: by
          in: query
          schema: &by
            type: array
            maxItems: 4
            items: {type: string}
            description: A counter for each value of these split fields that has counts.
        - name: from
          in: query
          schema: {$ref: "#/components/schemas/From"}
        - name: to
          in: query
          schema: {$ref: "#/components/schemas/To"}
        - name: last
          in: query
          schema: {$ref: "#/components/schemas/Last"}
        - name: zone
          in: query
          schema: {$ref: "#/components/schemas/Zone"}
        - name: step
          in: query
          schema: &step
            type: string
            enum: [minute, hour, day, week, month, year, total]
            default: day
            description: >-
              If last is in minutes or hours, so is the default. A range may have 10000 periods, those of the previous
              period included.
        - name: compare
          in: query
          schema: &compare {type: boolean, description: Short for compare-to=previous.}
        - name: compare-to
          in: query
          schema: &compareTo
            type: string
            enum: [previous, year]
            description: Adds the range just before, or the same dates a year earlier.
        - name: partial
          in: query
          schema: &partial
            type: boolean
            description: Gives the counts so far, in place of 503, while a first count or a recount has not caught up.
        - name: sum
          in: query
          schema: &sum {type: boolean, description: Adds the sum over the entities. True by default in a POST.}
        - name: merge-events
          in: query
          schema: &mergeEvents {type: boolean, description: "Only for /v1/visitors. Merges each kind's events into one, named *."}
        - name: detail
          in: query
          schema: &detail
            type: string
            enum: [series, totals, none]
            description: >-
              What each entity gets. By default series while entities times periods is at most 200000, and totals
              beyond. With totals or none, the sum is always given. If you ask for totals, no period is listed.
        - name: format
          in: query
          schema: {$ref: "#/components/schemas/Format"}
        - name: complete
          in: query
          schema: {$ref: "#/components/schemas/Complete"}
      responses: &countResponses
        "200":
          description: The counts.
          headers: &rowHeaders
            Tally-Complete: {schema: {type: boolean}, description: "With rows, whether their counts are complete."}
            Tally-Incomplete: {schema: {type: string}, description: "If not, the reasons."}
            Tally-As-Of: {schema: {type: string, format: date-time}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/Counts"}}
            text/csv: {schema: {type: string}}
            application/x-ndjson: {schema: {type: string}}
        "409": {$ref: "#/components/responses/Error", description: "The counts are incomplete, and complete is true."}
        "429": {$ref: "#/components/responses/Error", description: The token's scope has too many requests under way.}
        "400": {$ref: "#/components/responses/Error", description: A parameter is wrong or past a limit.}
        "401": {$ref: "#/components/responses/Error", description: The token is missing or wrong.}
        "403": {$ref: "#/components/responses/Error", description: "The question reaches past the token's scope. Without a token, Host must be local."}
        "408": {$ref: "#/components/responses/Error", description: The body came too slowly.}
        "413": {$ref: "#/components/responses/Error", description: The body is too large.}
        "414": {$ref: "#/components/responses/Error", description: The URL is too long.}
        "503": {$ref: "#/components/responses/Error", description: "The store cannot be read or has never caught up, or the server is busy."}
    post:
      operationId: postCounts
      security: [{}, {token: []}, {scoped: []}]
      summary: The same for a long list of entities, with their sum
      requestBody: &countBody
        required: true
        description: Up to 8388608 bytes.
        content:
          application/json:
            schema:
              type: object
              properties:
                entities: {type: array, maxItems: 20000, items: {type: [string, integer]}}
                all: *all
                kind: {$ref: "#/components/schemas/Kind"}
                events: *events
                where:
                  oneOf:
                    - *where
                    - {type: object, description: A value or a list of values for each field.}
                by: *by
                from: {$ref: "#/components/schemas/From"}
                to: {$ref: "#/components/schemas/To"}
                last: {$ref: "#/components/schemas/Last"}
                step: *step
                compare: *compare
                compare-to: *compareTo
                zone: {$ref: "#/components/schemas/Zone"}
                partial: *partial
                sum: *sum
                merge-events: *mergeEvents
                detail: *detail
                format: {$ref: "#/components/schemas/Format"}
                complete: {$ref: "#/components/schemas/Complete"}
      responses: *countResponses
  /v1/visitors:
    get:
      operationId: getVisitors
      security: [{}, {token: []}, {scoped: []}]
      summary: Estimates of distinct visitors, for entities or the whole site
      description: >-
        It takes the parameters of /v1/counts, but neither where, by, another zone nor anything finer than a day. For entities whose visitors are
        kept by month, the step is month or longer. A total merges its periods, and the sum its entities.
      parameters: *countParameters
      responses: &visitorResponses
        "200":
          description: The estimates.
          headers: *rowHeaders
          content: {application/json: {schema: {$ref: "#/components/schemas/Visitors"}}, text/csv: {schema: {type: string}}, application/x-ndjson: {schema: {type: string}}}
        "409": {$ref: "#/components/responses/Error", description: "The counts are incomplete, and complete is true."}
        "429": {$ref: "#/components/responses/Error", description: The token's scope has too many requests under way.}
        "400": {$ref: "#/components/responses/Error", description: A parameter is wrong or past a limit.}
        "401": {$ref: "#/components/responses/Error", description: The token is missing or wrong.}
        "403": {$ref: "#/components/responses/Error", description: "The question reaches past the token's scope. Without a token, Host must be local."}
        "408": {$ref: "#/components/responses/Error", description: The body came too slowly.}
        "413": {$ref: "#/components/responses/Error", description: The body is too large.}
        "414": {$ref: "#/components/responses/Error", description: The URL is too long.}
        "503": {$ref: "#/components/responses/Error", description: "The store cannot be read or has never caught up, or the server is busy."}
    post:
      operationId: postVisitors
      security: [{}, {token: []}, {scoped: []}]
      summary: The same for a long list of entities, with their visitors merged
      requestBody: *countBody
      responses: *visitorResponses
  /v1/export:
    get:
      operationId: export
      summary: A row for every counter that is not zero, sent while the store is scanned
      description: Without dates it covers all history. A failure after the first rows breaks off the transfer.
      parameters:
        - {name: kind, in: query, schema: {$ref: "#/components/schemas/Kind"}}
        - {name: event, in: query, schema: *events}
        - {name: where, in: query, schema: *where}
        - {name: by, in: query, schema: *by}
        - {name: from, in: query, schema: {type: string, format: date}}
        - {name: to, in: query, schema: {type: string, format: date}}
        - {name: last, in: query, schema: {$ref: "#/components/schemas/Last"}}
        - {name: zone, in: query, schema: {$ref: "#/components/schemas/Zone"}}
        - {name: step, in: query, schema: *step}
        - {name: partial, in: query, schema: *partial}
        - {name: format, in: query, schema: {type: string, enum: [csv, jsonl], default: csv}}
        - {name: complete, in: query, schema: {$ref: "#/components/schemas/Complete"}}
      responses:
        "200":
          description: The rows.
          headers: *rowHeaders
          content: {text/csv: {schema: {type: string}}, application/x-ndjson: {schema: {type: string}}}
        "400": {$ref: "#/components/responses/Error", description: A parameter is wrong.}
        "401": {$ref: "#/components/responses/Error", description: The token is missing or wrong.}
        "403": {$ref: "#/components/responses/Error", description: "The token is scoped. Without a token, Host must be local."}
        "409": {$ref: "#/components/responses/Error", description: "The counts are incomplete, and complete is true."}
        "503": {$ref: "#/components/responses/Error", description: "The store cannot be read or has never caught up, or another export is under way."}
  /v1/splits:
    get:
      operationId: getSplits
      summary: The fields and values that where and by can name
      responses:
        "200":
          description: Each kind that any mapping of the store has split.
          content:
            application/json:
              schema:
                type: object
                required: [kinds]
                properties:
                  kinds:
                    type: array
                    items:
                      type: object
                      required: [kind, splits]
                      properties:
                        kind: {type: string}
                        splits: {type: object, additionalProperties: {type: array, items: {type: string}}}
        "401": {$ref: "#/components/responses/Error", description: The token is missing or wrong.}
        "403": {$ref: "#/components/responses/Error", description: "The token is scoped. Without a token, Host must be local."}
        "503": {$ref: "#/components/responses/Error", description: "The store cannot be read, or the server is busy."}
  /v1/top:
    get:
      operationId: getTop
      security: [{}, {token: []}, {scoped: []}]
      summary: The entities with the highest counts
      description: The answer comes from the stored leaders. If they prove no list, it comes from a scan, which is kept for 20 times what it cost Redis.
      parameters:
        - name: event
          in: query
          schema: {type: array, maxItems: 100, items: {type: string}, description: Rank by their sum. By default all.}
        - {name: kind, in: query, schema: {$ref: "#/components/schemas/Kind"}}
        - {name: where, in: query, schema: *where}
        - {name: from, in: query, schema: {$ref: "#/components/schemas/From"}}
        - {name: to, in: query, schema: {$ref: "#/components/schemas/To"}}
        - {name: last, in: query, schema: {$ref: "#/components/schemas/Last"}}
        - {name: zone, in: query, schema: {$ref: "#/components/schemas/Zone"}}
        - {name: partial, in: query, schema: *partial}
        - {name: format, in: query, schema: {$ref: "#/components/schemas/Format"}}
        - {name: complete, in: query, schema: {$ref: "#/components/schemas/Complete"}}
        - name: trending
          in: query
          description: Rank by the rise over the period before.
          schema: {type: boolean, default: false}
        - {name: entity, in: query, schema: {type: string, description: "With by, rank the values of this entity's field, not entities."}}
        - {name: by, in: query, schema: {type: string, description: A breakdown or a split field.}}
        - {name: offset, in: query, schema: {type: integer, minimum: 0, maximum: 10000000, default: 0, description: "With by, rows to skip."}}
        - name: limit
          in: query
          schema: {type: integer, minimum: 1, maximum: 10000, default: 10}
        - name: wait
          in: query
          description: Seconds to wait for a scan, counted from when it was first asked for.
          schema: {type: integer, minimum: 0, maximum: 30, default: 10}
      responses:
        "200":
          description: The leading entities.
          headers: *rowHeaders
          content: {application/json: {schema: {$ref: "#/components/schemas/Top"}}, text/csv: {schema: {type: string}}, application/x-ndjson: {schema: {type: string}}}
        "409": {$ref: "#/components/responses/Error", description: "The counts are incomplete, and complete is true."}
        "429": {$ref: "#/components/responses/Error", description: The token's scope has too many requests under way.}
        "202":
          description: The scan is still under way. Ask the same again.
          content: {application/json: {schema: {$ref: "#/components/schemas/TopProgress"}}}
        "400": {$ref: "#/components/responses/Error", description: A parameter is wrong or past a limit.}
        "401": {$ref: "#/components/responses/Error", description: The token is missing or wrong.}
        "403": {$ref: "#/components/responses/Error", description: "The question reaches past the token's scope. Without a token, Host must be local."}
        "414": {$ref: "#/components/responses/Error", description: The URL is too long.}
        "503": {$ref: "#/components/responses/Error", description: "The store cannot be read or has never caught up, or too many scans wait."}
  /v1/events:
    post:
      operationId: collect
      tags: [collector]
      summary: Takes events, on `tally collect` only. Either all are taken or none is.
      description: A page of an allowed origin needs no token. The body is read as JSON whatever its content type.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              oneOf:
                - {type: object, description: "Tally's event, or a record of the site's mapping."}
                - {type: array, maxItems: 10000, items: {type: object}}
          application/x-ndjson: {schema: {type: string, description: An event a line.}}
      responses:
        "202":
          description: The events are on disk, and each will be counted once.
          content:
            application/json:
              schema: {type: object, required: [accepted], properties: {accepted: {type: integer}}}
        "400": {$ref: "#/components/responses/Error", description: An event is bad.}
        "401": {$ref: "#/components/responses/Error", description: The token is missing or wrong.}
        "403": {$ref: "#/components/responses/Error", description: The origin is not allowed.}
        "408": {$ref: "#/components/responses/Error", description: The body came too slowly.}
        "413": {$ref: "#/components/responses/Error", description: The request is too large.}
        "415": {$ref: "#/components/responses/Error", description: The body is compressed.}
        "429": {$ref: "#/components/responses/Error", description: This address sends too fast.}
        "503": {$ref: "#/components/responses/Error", description: "The spool is full or unwritable, or the server is busy."}
  /health/live:
    get:
      operationId: live
      summary: Whether the process works, whatever the state of Redis and Kafka
      security: []
      responses:
        "200": {description: Alive.}
        "503": {$ref: "#/components/responses/Error", description: The worker is stuck.}
  /metrics:
    get:
      operationId: metrics
      tags: [worker]
      summary: A worker's metrics
      description: Open, unless the server was given --signing-key or --jwks.
      security: [{}, {token: []}]
      responses:
        "200": {description: Prometheus text.}
        "401": {$ref: "#/components/responses/Error", description: The token is missing or wrong.}
        "403": {$ref: "#/components/responses/Error", description: The token is scoped.}
  /v1/status:
    get:
      operationId: status
      tags: [worker]
      summary: A worker's view of its whole group, for the dashboard
      parameters:
        - {name: format, in: query, schema: {type: string, enum: [json, csv], default: json}}
        - {name: table, in: query, schema: {type: string, enum: [partitions, checks, rejects], default: partitions, description: For csv.}}
      responses:
        "200": {description: "What `tally status` prints. The fields of the JSON may change."}
        "400": {$ref: "#/components/responses/Error", description: A parameter is wrong.}
        "403": {$ref: "#/components/responses/Error", description: "The token is scoped. Without a token, Host must be local."}
        "401": {$ref: "#/components/responses/Error", description: The token is missing or wrong.}
  /v1/store:
    get:
      operationId: store
      tags: [dashboard]
      summary: What the store keeps, so that the dashboard offers nothing else
      responses:
        "200": {description: "JSON with its resolution, minutes and kinds. Its fields may change."}
        "401": {$ref: "#/components/responses/Error", description: The token is missing or wrong.}
        "403": {$ref: "#/components/responses/Error", description: "The token is scoped. Without a token, Host must be local."}
        "503": {$ref: "#/components/responses/Error", description: The store cannot be read.}
  /health/ready:
    get:
      operationId: ready
      summary: Whether to send requests here
      security: []
      responses:
        "200": {description: "Every shard can be read, and has caught up at least once."}
        "503": {$ref: "#/components/responses/Error", description: "The store cannot be read or has never caught up, or the server is stopping."}
  /openapi.yaml:
    get:
      operationId: describe
      summary: This description
      security: []
      responses:
        "200": {description: OpenAPI in YAML.}
components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: "Required if the server was given --token, --signing-key or --jwks."}
    scoped:
      type: http
      scheme: bearer
      bearerFormat: JWT
      description: Reads the entities that its claims kind and entities name. A link may give it as the parameter access_token.
  responses:
    Error:
      description: A refusal.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
  schemas:
    Kind: {type: string, description: Only this kind of entity. One that the store lacks is refused.}
    From: {type: string, format: date, description: "The first date. By default the range has 30 days."}
    To: {type: string, format: date, description: "The last date, included. By default today."}
    Last: {type: string, examples: [30min, 24h, 30d, 4w, 6m, 1y, mtd, ytd, all], description: A range that ends now.}
    Zone: {type: string, description: "Days as they fall in this zone. Refused unless the stored periods give them exactly."}
    Format: {type: string, enum: [json, csv, jsonl], default: json, description: csv and jsonl give the command's rows.}
    Complete: {type: boolean, description: Refuses rows whose counts are incomplete.}
    Error:
      type: object
      required: [error]
      properties:
        error: {type: string}
        parameter: {type: string, description: "The parameter at fault, if one is."}
    Counts:
      type: object
      required: [zone, step, asOf, ageSeconds, complete, incomplete, from, to, detail, entities]
      properties: &countMembers
        zone: {type: string}
        step: *step
        asOf:
          type: [string, "null"]
          format: date-time
          description: All that Kafka had committed by then is counted. Null until every partition was read to its end once.
        ageSeconds: {type: [integer, "null"], description: How long ago asOf is.}
        complete: {type: boolean, description: Whether incomplete is empty.}
        incomplete: {type: array, items: {$ref: "#/components/schemas/Shortfall"}}
        unknownEvents:
          type: array
          description: The events asked for that the store has never seen, perhaps mistyped. Absent if there are none.
          items:
            type: object
            required: [event, message]
            properties: {event: {type: string}, message: {type: string}}
        from: {type: string, format: date}
        to: {type: string, format: date}
        start: {type: string, format: date-time, description: Where a range of minutes or hours begins.}
        end: {type: string, format: date-time, description: The first instant after such a range.}
        defaultRange: &defaultRange {type: string, description: Says so if a total covers 30 days only by default.}
        periods: &periods {type: array, items: {type: string}, description: ISO 8601 labels in time order.}
        incompletePeriods: *periods
        previous:
          type: object
          required: [from, to]
          properties: {from: {type: string, format: date}, to: {type: string, format: date}, start: {type: string, format: date-time}, end: {type: string, format: date-time}, periods: *periods, incompletePeriods: *periods}
        detail: *detail
        entities:
          type: array
          description: In the order asked, without repeats.
          items:
            type: object
            required: [entity, counters]
            properties:
              entity: {type: string}
              counters: &counters {type: array, items: {$ref: "#/components/schemas/Counter"}}
              omittedCounters: &omitted
                type: integer
                description: How many lesser counters were left out. Naming an event always gets it.
        sum:
          type: object
          required: [counters]
          properties: {counters: *counters, omittedCounters: *omitted}
    Visitors:
      type: object
      description: As Counts, but every total and series is an estimate.
      required: [estimate, standardError, enabled, widened, complete, from, to, entities]
      properties:
        <<: *countMembers
        estimate: {type: boolean, description: Always true.}
        standardError: {type: number, description: As a share of the estimate.}
        enabled: {type: boolean, description: Whether visitors were ever switched on for what is asked about.}
        widened: {type: boolean, description: Whether from and to were moved out to whole months.}
    Counter:
      type: object
      required: [kind, event, total]
      properties:
        kind: {type: string}
        event: {type: string}
        split: {type: object, additionalProperties: {type: string}, description: The value of each field of by.}
        total: &count {type: integer, description: "Exact, also past 64 bits."}
        series: &series {type: array, items: *count, description: A count for each of the periods.}
        previous:
          type: object
          required: [total]
          properties: {total: *count, series: *series}
    Top:
      type: object
      description: With by, it has values in place of entities, and no times of a scan.
      required: [zone, from, to, asOf, ageSeconds, complete, incomplete]
      properties:
        zone: {type: string}
        from: {type: string, format: date}
        to: {type: string, format: date}
        start: {type: string, format: date-time}
        end: {type: string, format: date-time}
        defaultRange: *defaultRange
        asOf: {$ref: "#/components/schemas/Counts/properties/asOf"}
        ageSeconds: {$ref: "#/components/schemas/Counts/properties/ageSeconds"}
        complete: {$ref: "#/components/schemas/Counts/properties/complete"}
        incomplete: {$ref: "#/components/schemas/Counts/properties/incomplete"}
        unknownEvents: {$ref: "#/components/schemas/Counts/properties/unknownEvents"}
        previous:
          type: object
          description: With trending, the period before.
          required: [from, to]
          properties: {from: {type: string, format: date}, to: {type: string, format: date}, start: {type: string, format: date-time}, end: {type: string, format: date-time}}
        scannedAt: {type: string, format: date-time, description: When the making of the list began.}
        scanAgeSeconds: {type: integer, description: How long ago scannedAt is.}
        progressPercent: {type: integer, description: "How far the next scan has come, if one is under way."}
        entities:
          type: array
          description: The highest count or rise first, with ties by id and then kind. Entities with only zeros are left out.
          items:
            type: object
            required: [kind, entity, count]
            properties: {kind: {type: string}, entity: {type: string}, count: *count, previous: {$ref: "#/components/schemas/Top/properties/entities/items/properties/count"}}
        kind: {type: string}
        entity: {type: string}
        by: {type: string}
        valueCount: {type: integer, description: "How many values have counts, on all pages."}
        nextOffset: {type: integer, description: Absent on the last page.}
        values:
          type: array
          description: The highest count first, with ties by value. The value is under the name of its field.
          items: {type: object, required: [count], properties: {count: *count, previous: *count}, additionalProperties: {type: string}}
    TopProgress:
      type: object
      required: [zone, from, to, progressPercent]
      properties: {zone: {type: string}, from: {type: string, format: date}, to: {type: string, format: date}, start: {type: string, format: date-time}, end: {type: string, format: date-time}, defaultRange: *defaultRange, previous: {$ref: "#/components/schemas/Top/properties/previous"}, progressPercent: {type: integer}}
    Shortfall:
      type: object
      required: [reason, from, to, message]
      properties:
        reason:
          type: string
          enum: [catching-up, behind, stopped, before-start, gap, expired, no-minutes, overflow, switched-off, not-recounted, not-split, not-listed]
          description: >-
            not-split means that some counts lack a field that where or by names, and are taken as other. It comes once
            for each field, from the first such count to the last; incompletePeriods lists only periods that have any.
            not-listed means that some counts of other may be of a value that a mapping did not list at the time.
        from: {type: string, format: date-time}
        to: {type: string, format: date-time}
        message: {type: string}

openapi: 3.1.0
info:
  title: Basalt wallets
  version: "1"
  description: |
    Tracked wallets and their ledgers. Reads are open; changes need `web.token`, and get 403 when
    none is configured. Amounts and dollars are decimal strings, and null means unknown.
    Fields are only ever added.
servers: [{url: /}]
paths:
  /api/wallets:
    get:
      operationId: listWallets
      summary: List wallets, by address and chain
      parameters:
        - {name: chain, in: query, schema: {type: string}}
        - {name: state, in: query, schema: {enum: [queued, syncing, synced, failed, blacklisted]}}
        - name: q
          in: query
          description: Words that must all be found in the address, chain, label or state.
          schema: {type: string, maxLength: 200}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Wallet"}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: addWallet
      summary: Track a wallet; one that is tracked (200) takes the label and gets the older history
      security: [{token: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [wallet]
              additionalProperties: false
              properties:
                wallet: {type: string}
                chain: {type: [string, integer], description: "A name or an id. Without it, Ethereum or Solana by the address."}
                label: {type: string, maxLength: 200}
                since: {$ref: "#/components/schemas/Since"}
      responses:
        "200": {$ref: "#/components/responses/Wallet"}
        "201": {$ref: "#/components/responses/Wallet"}
        default: {$ref: "#/components/responses/Error"}
  /api/wallets/openapi.yaml:
    get:
      operationId: getOpenAPI
      summary: This file
      responses:
        "200": {description: This file., content: {application/yaml: {}}}
  /api/wallets/reindex:
    get:
      operationId: getReindex
      summary: The progress of the reindex
      responses:
        "200": {$ref: "#/components/responses/Reindex"}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: reindexAll
      summary: Fetch all wallets again, one at a time
      security: [{token: []}]
      requestBody: {$ref: "#/components/requestBodies/Reindex"}
      responses:
        "202": {$ref: "#/components/responses/Reindex"}
        default: {$ref: "#/components/responses/Error"}
  /api/wallets/{chain}/{wallet}:
    parameters: [{$ref: "#/components/parameters/chain"}, {$ref: "#/components/parameters/wallet"}]
    get:
      operationId: getWallet
      summary: One wallet
      responses:
        "200": {$ref: "#/components/responses/Wallet"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: removeWallet
      summary: Stop tracking a wallet and delete its rows
      security: [{token: []}]
      responses:
        "200": {$ref: "#/components/responses/Wallet"}
        default: {$ref: "#/components/responses/Error"}
  /api/wallets/{chain}/{wallet}/resync:
    parameters: [{$ref: "#/components/parameters/chain"}, {$ref: "#/components/parameters/wallet"}]
    post:
      operationId: resyncWallet
      summary: Fetch a wallet to the head at once
      security: [{token: []}]
      responses:
        "202": {$ref: "#/components/responses/Wallet"}
        default: {$ref: "#/components/responses/Error"}
  /api/wallets/{chain}/{wallet}/reindex:
    parameters: [{$ref: "#/components/parameters/chain"}, {$ref: "#/components/parameters/wallet"}]
    post:
      operationId: reindexWallet
      summary: Fetch a wallet's history again
      security: [{token: []}]
      requestBody: {$ref: "#/components/requestBodies/Reindex"}
      responses:
        "202": {$ref: "#/components/responses/Wallet"}
        default: {$ref: "#/components/responses/Error"}
  /api/wallets/{chain}/{wallet}/blacklist:
    parameters: [{$ref: "#/components/parameters/chain"}, {$ref: "#/components/parameters/wallet"}]
    put:
      operationId: blacklistWallet
      summary: Stop fetching a wallet and keep its rows
      security: [{token: []}]
      requestBody:
        content:
          application/json:
            schema: {type: object, additionalProperties: false, properties: {reason: {type: string}}}
      responses:
        "200": {$ref: "#/components/responses/Wallet"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: unblacklistWallet
      summary: Resume a wallet, free of the transaction limit
      security: [{token: []}]
      responses:
        "200": {$ref: "#/components/responses/Wallet"}
        default: {$ref: "#/components/responses/Error"}
  /api/wallets/{chain}/{wallet}/positions:
    parameters: [{$ref: "#/components/parameters/chain"}, {$ref: "#/components/parameters/wallet"}]
    get:
      operationId: listPositions
      summary: Every token that the wallet has held, at average cost
      parameters: [{$ref: "#/components/parameters/limit"}, {$ref: "#/components/parameters/cursor"}]
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Position"}}
        default: {$ref: "#/components/responses/Error"}
  /api/wallets/{chain}/{wallet}/actions:
    parameters: [{$ref: "#/components/parameters/chain"}, {$ref: "#/components/parameters/wallet"}]
    get:
      operationId: listActions
      summary: Actions, spam included, oldest first
      parameters: [{$ref: "#/components/parameters/limit"}, {$ref: "#/components/parameters/cursor"}]
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Action"}}
        default: {$ref: "#/components/responses/Error"}
  /api/wallets/{chain}/{wallet}/signals:
    parameters: [{$ref: "#/components/parameters/chain"}, {$ref: "#/components/parameters/wallet"}]
    get:
      operationId: listSignals
      summary: Signals with their actions, oldest first
      parameters: [{$ref: "#/components/parameters/limit"}, {$ref: "#/components/parameters/cursor"}]
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Signal"}}
        default: {$ref: "#/components/responses/Error"}
  /api/wallets/{chain}/{wallet}/lots:
    parameters: [{$ref: "#/components/parameters/chain"}, {$ref: "#/components/parameters/wallet"}]
    get:
      operationId: listBookings
      summary: The lot that each action opened or the lots that it consumed, oldest first
      parameters: [{$ref: "#/components/parameters/limit"}, {$ref: "#/components/parameters/cursor"}]
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Booking"}}
        default: {$ref: "#/components/responses/Error"}
  /api/wallets/{chain}/{wallet}/open-lots:
    parameters: [{$ref: "#/components/parameters/chain"}, {$ref: "#/components/parameters/wallet"}]
    get:
      operationId: listOpenLots
      summary: What is left of each acquisition, oldest first
      parameters: [{$ref: "#/components/parameters/limit"}, {$ref: "#/components/parameters/cursor"}]
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/OpenLot"}}
        default: {$ref: "#/components/responses/Error"}
  /api/wallets/{chain}/{wallet}/performance:
    parameters: [{$ref: "#/components/parameters/chain"}, {$ref: "#/components/parameters/wallet"}]
    get:
      operationId: listPerformance
      summary: Realised gains by average cost, for each token and block, oldest first
      parameters: [{$ref: "#/components/parameters/limit"}, {$ref: "#/components/parameters/cursor"}]
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Performance"}}
        default: {$ref: "#/components/responses/Error"}
components:
  securitySchemes:
    token: {type: http, scheme: bearer}
  parameters:
    chain: {name: chain, in: path, required: true, description: "A name or an id: base, 8453, evm:8453, solana.", schema: {type: string}}
    wallet: {name: wallet, in: path, required: true, schema: {type: string}}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
    cursor: {name: cursor, in: query, description: The previous page's next., schema: {type: string}}
  requestBodies:
    Reindex:
      content:
        application/json:
          schema: {type: object, additionalProperties: false, properties: {since: {$ref: "#/components/schemas/Since"}}}
  responses:
    Wallet:
      description: The wallet as it now stands.
      content: {application/json: {schema: {$ref: "#/components/schemas/Wallet"}}}
    Reindex:
      description: The line of wallets that wait for a reindex.
      content: {application/json: {schema: {$ref: "#/components/schemas/Reindex"}}}
    Error:
      description: >
        400 for a bad request, 401 for a wrong token, 403 when no token is configured, 404 for a wallet
        that is not tracked, 409 for one that is blacklisted, 413 for a body over 64 KiB, and 503 when
        the database is away.
      content:
        application/json:
          schema: {type: object, properties: {error: {type: string}}}
  schemas:
    Since: {type: string, description: "A date as YYYY-MM-DD, an RFC 3339 time, or all."}
    Decimal: {type: [string, "null"], description: "An exact decimal, or null if unknown.", examples: ["-12.5"]}
    Page:
      type: object
      properties:
        next: {type: string, description: The cursor of the next page; absent on the last.}
    Key:
      type: object
      properties:
        wallet: {type: string}
        chain: {type: string, examples: ["evm:1", solana]}
    Place:
      type: object
      properties:
        block: {type: integer}
        block_time: {type: string, format: date-time}
    Gain:
      type: object
      properties:
        realized_usd: {$ref: "#/components/schemas/Decimal", description: The sum of the known gains by average cost.}
        unpriced: {type: integer, description: Rows of performance that the sum leaves out for want of a price.}
        oversold: {type: integer, description: Rows of performance in which a part had no known cost.}
    Amount:
      type: object
      properties:
        token: {type: string, description: "A contract, a mint or native."}
        symbol: {type: string}
        amount: {type: string, description: In base units.}
        decimals: {type: integer}
        quantity: {type: string, description: In whole tokens.}
    Wallet:
      allOf: [{$ref: "#/components/schemas/Key"}, {$ref: "#/components/schemas/Gain"}]
      properties:
        label: {type: string}
        state: {enum: [queued, syncing, synced, failed, blacklisted, removed]}
        reason: {type: string, description: "Notes a blacklisting, the latest failure since the last success, or blocks that are to be read again."}
        first_block: {type: [integer, "null"]}
        last_block: {type: [integer, "null"]}
        synced_at: {type: [string, "null"], format: date-time}
        reindexing: {type: boolean}
        actions: {type: integer}
        transactions: {type: integer}
    Reindex:
      type: object
      properties:
        left: {type: integer}
        retrying: {type: integer, description: Wallets that failed in their turn and are left to ordinary jobs.}
        current: {$ref: "#/components/schemas/Key"}
        reason: {type: string, description: The current wallet's latest fault.}
    Position:
      allOf: [{$ref: "#/components/schemas/Amount"}, {$ref: "#/components/schemas/Gain"}]
      properties:
        cost_usd: {$ref: "#/components/schemas/Decimal"}
    Action:
      allOf: [{$ref: "#/components/schemas/Key"}, {$ref: "#/components/schemas/Place"}, {$ref: "#/components/schemas/Amount"}]
      properties:
        id: {type: string}
        tx_hash: {type: string}
        tx_index: {type: [integer, "null"]}
        kind: {enum: [move, fee]}
        usd_value: {$ref: "#/components/schemas/Decimal"}
        spam: {type: boolean}
    Signal:
      allOf: [{$ref: "#/components/schemas/Key"}, {$ref: "#/components/schemas/Place"}]
      properties:
        id: {type: string}
        type: {enum: [BUY, SELL, SWAP]}
        actions: {type: array, items: {$ref: "#/components/schemas/Action"}}
    Booking:
      allOf: [{$ref: "#/components/schemas/Key"}, {$ref: "#/components/schemas/Place"}]
      properties:
        action_id: {type: string}
        token: {type: string}
        symbol: {type: string}
        decimals: {type: integer}
        opened: {type: boolean}
        realized_usd: {$ref: "#/components/schemas/Decimal", description: By FIFO.}
        uncovered: {type: string, description: "The base units of a disposal that had no known cost."}
        lots:
          type: array
          items:
            type: object
            properties:
              action_id: {type: string, description: The action that opened the lot.}
              block: {type: integer}
              amount: {type: string}
              cost_usd: {$ref: "#/components/schemas/Decimal"}
    OpenLot:
      allOf: [{$ref: "#/components/schemas/Place"}, {$ref: "#/components/schemas/Amount"}]
      properties:
        action_id: {type: string}
        cost_usd: {$ref: "#/components/schemas/Decimal"}
    Performance:
      allOf: [{$ref: "#/components/schemas/Key"}, {$ref: "#/components/schemas/Place"}]
      properties:
        token: {type: string}
        realized_usd: {$ref: "#/components/schemas/Decimal"}
        realized_pct: {$ref: "#/components/schemas/Decimal"}
        cost_usd: {$ref: "#/components/schemas/Decimal"}
        oversold: {type: boolean}

openapi: 3.1.0
info:
  title: Basalt wallets
  version: "1"
  description: |
    Tracked wallets and their ledgers. Reads are open; changes need `web.token`, and get 403 when
    none is configured. Amounts and dollars are decimal strings, and null means unknown.
    Fields are only ever added. A query parameter that a route does not take is ignored, and named in a Warning header.
servers: [{url: /}]
paths:
  /api/wallets:
    get:
      operationId: listWallets
      summary: List wallets, by address and chain
      parameters:
        - {name: chain, in: query, schema: {type: string}}
        - {name: state, in: query, schema: {enum: [queued, syncing, synced, failed, blacklisted]}}
        - {name: owner, in: query, schema: {type: string}}
        - name: q
          in: query
          description: Words that must all be found in the address, chain, label, owner or state.
          schema: {type: string, maxLength: 200}
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - {name: sort, in: query, description: "wallet, chain, label, owner, state, last_block, synced_at, actions, transactions, value, unrealized or realized. A minus before it puts the greatest first.", schema: {type: string}}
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
      summary: Track a wallet; one that is tracked (200) takes the label and the owner, and gets the older history
      security: [{token: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NewWallet"}
      responses:
        "200": {$ref: "#/components/responses/AddedWallet"}
        "201": {$ref: "#/components/responses/AddedWallet"}
        default: {$ref: "#/components/responses/Error"}
  /api/wallets/bulk:
    post:
      operationId: addWallets
      summary: Track all the wallets or none; 201 if any is new
      security: [{token: []}]
      requestBody:
        required: true
        description: At most 8 MiB. A wallet takes what it leaves out from beside the list.
        content:
          application/json:
            schema:
              allOf: [{$ref: "#/components/schemas/Particulars"}]
              required: [wallets]
              properties:
                wallets: {type: array, minItems: 1, maxItems: 10000, items: {$ref: "#/components/schemas/NewWallet"}}
      responses:
        "200": {$ref: "#/components/responses/AddedInBulk"}
        "201": {$ref: "#/components/responses/AddedInBulk"}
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
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/token"
        - {name: sort, in: query, description: "token, value, cost, unrealized or realized. A minus before it puts the greatest first.", schema: {type: string}}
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
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/year"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/token"
        - {name: sort, in: query, description: "time or value. A minus before it puts the greatest first.", schema: {type: string}}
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
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/year"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/token"
        - $ref: "#/components/parameters/type"
        - $ref: "#/components/parameters/nature"
        - $ref: "#/components/parameters/min_usd"
        - $ref: "#/components/parameters/max_usd"
        - {name: sort, in: query, description: "time or value. A minus before it puts the greatest first.", schema: {type: string}}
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
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/year"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/token"
        - {name: sort, in: query, description: "time. A minus before it puts the greatest first.", schema: {type: string}}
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
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/year"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/token"
        - {name: sort, in: query, description: "time. A minus before it puts the greatest first.", schema: {type: string}}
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
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/year"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/token"
        - {name: sort, in: query, description: "time or realized. A minus before it puts the greatest first.", schema: {type: string}}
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
  /api/wallets/{chain}/{wallet}/disposals:
    parameters: [{$ref: "#/components/parameters/chain"}, {$ref: "#/components/parameters/wallet"}]
    get:
      operationId: listDisposals
      summary: A row for each lot consumed, by FIFO, oldest first; the limit counts actions
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/year"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/token"
        - {name: sort, in: query, description: "time. A minus before it puts the greatest first.", schema: {type: string}}
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Disposal"}}
        default: {$ref: "#/components/responses/Error"}
  /api/wallets/{chain}/{wallet}/income:
    parameters: [{$ref: "#/components/parameters/chain"}, {$ref: "#/components/parameters/wallet"}]
    get:
      operationId: listIncome
      summary: The receipts whose nature is income, oldest first
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/year"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/token"
        - {name: sort, in: query, description: "time. A minus before it puts the greatest first.", schema: {type: string}}
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Income"}}
        default: {$ref: "#/components/responses/Error"}
  /api/wallets/{chain}/{wallet}/owner:
    parameters: [{$ref: "#/components/parameters/chain"}, {$ref: "#/components/parameters/wallet"}]
    put:
      operationId: setOwner
      summary: Give the wallet an owner
      security: [{token: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [owner], additionalProperties: false, properties: {owner: {type: string, maxLength: 200}}}
      responses:
        "200": {$ref: "#/components/responses/Wallet"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: clearOwner
      summary: Take the wallet away from its owner
      security: [{token: []}]
      responses:
        "200": {$ref: "#/components/responses/Wallet"}
        default: {$ref: "#/components/responses/Error"}
  /api/wallets/{chain}/{wallet}/corrections:
    parameters: [{$ref: "#/components/parameters/chain"}, {$ref: "#/components/parameters/wallet"}]
    get:
      operationId: listCorrections
      summary: Corrections, undone ones too, oldest first
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/year"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/since"
        - {name: sort, in: query, description: "time. A minus before it puts the greatest first.", schema: {type: string}}
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Correction"}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: correctWallet
      summary: Set a price, a nature, a cost or a spam flag, or ignore an action
      security: [{token: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                action: {type: string, description: "An action's id, a signal's id or a transaction's hash."}
                token: {type: string, description: "An address or a symbol: for spam, for an opening lot's cost, or to narrow action."}
                counterparty: {type: string, description: "Gives the nature to all moves from and to this address, later ones too."}
                price: {type: [string, number], description: Dollars for a whole token.}
                cost: {type: [string, number], description: Dollars for the whole lot.}
                acquired: {type: string, description: The date on which that lot was acquired.}
                nature: {$ref: "#/components/schemas/Nature"}
                spam: {type: boolean}
                ignore: {type: boolean}
                note: {type: string, maxLength: 1000}
      responses:
        "201":
          description: A correction for each thing set and each action concerned.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Correction"}}
        default: {$ref: "#/components/responses/Error"}
  /api/wallets/{chain}/{wallet}/corrections/{id}:
    parameters:
      - $ref: "#/components/parameters/chain"
      - $ref: "#/components/parameters/wallet"
      - {name: id, in: path, required: true, schema: {type: integer}}
    delete:
      operationId: undoCorrection
      summary: Undo a correction, which stays in the list
      security: [{token: []}]
      responses:
        "200": {description: The correction., content: {application/json: {schema: {$ref: "#/components/schemas/Correction"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/wallets/{chain}/{wallet}/portfolio:
    parameters: [{$ref: "#/components/parameters/chain"}, {$ref: "#/components/parameters/wallet"}]
    get:
      operationId: getWalletPortfolio
      summary: What the wallet holds, what that is worth, and its gains
      responses:
        "200":
          description: As it now stands.
          content: {application/json: {schema: {$ref: "#/components/schemas/Portfolio"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/wallets/{chain}/{wallet}/daily:
    parameters: [{$ref: "#/components/parameters/chain"}, {$ref: "#/components/parameters/wallet"}]
    get:
      operationId: listWalletDailyValues
      summary: The value at the end of each day in UTC, oldest first, on one page
      parameters:
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/year"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/DailyValue"}}
        default: {$ref: "#/components/responses/Error"}
  /api/owners:
    get:
      operationId: listOwners
      summary: Owners and their totals, by name
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - {name: q, in: query, description: Words that one of its wallets must match., schema: {type: string, maxLength: 200}}
        - {name: sort, in: query, description: "owner, wallets, state, actions, value, unrealized or realized. A minus before it puts the greatest first.", schema: {type: string}}
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Owner"}}
        default: {$ref: "#/components/responses/Error"}
  /api/owners/{owner}:
    parameters: [{$ref: "#/components/parameters/owner"}]
    get:
      operationId: getOwnerPortfolio
      summary: The portfolio of all an owner's wallets
      responses:
        "200":
          description: As it now stands.
          content: {application/json: {schema: {$ref: "#/components/schemas/Portfolio"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/owners/{owner}/daily:
    parameters: [{$ref: "#/components/parameters/owner"}]
    get:
      operationId: listOwnerDailyValues
      summary: The value at the end of each day in UTC, oldest first, on one page
      parameters:
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/year"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/DailyValue"}}
        default: {$ref: "#/components/responses/Error"}
  /api/rankings/wallets:
    get:
      operationId: rankWallets
      summary: Wallets by their trades, the best first
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/period"
        - $ref: "#/components/parameters/by"
        - $ref: "#/components/parameters/min_trades"
        - {name: chain, in: query, schema: {type: string}}
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/RankedWallet"}}
        default: {$ref: "#/components/responses/Error"}
  /api/rankings/owners:
    get:
      operationId: rankOwners
      summary: Owners by their trades, the best first
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/period"
        - $ref: "#/components/parameters/by"
        - $ref: "#/components/parameters/min_trades"
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/RankedOwner"}}
        default: {$ref: "#/components/responses/Error"}
  /api/signals:
    get:
      operationId: listAllSignals
      summary: The signals of all wallets, newest first
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/year"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/token"
        - $ref: "#/components/parameters/type"
        - $ref: "#/components/parameters/nature"
        - $ref: "#/components/parameters/min_usd"
        - $ref: "#/components/parameters/max_usd"
        - {name: chain, in: query, schema: {type: string}}
        - {name: wallet, in: query, schema: {type: string}}
        - {name: owner, in: query, schema: {type: string}}
        - {name: sort, in: query, description: "time or value. A minus before it puts the greatest first.", schema: {type: string}}
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Page"}]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/ListedSignal"}}
        default: {$ref: "#/components/responses/Error"}
components:
  securitySchemes:
    token: {type: http, scheme: bearer}
  parameters:
    chain: {name: chain, in: path, required: true, description: "A name or an id: base, 8453, evm:8453, solana.", schema: {type: string}}
    wallet: {name: wallet, in: path, required: true, schema: {type: string}}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
    cursor: {name: cursor, in: query, description: The previous page's next., schema: {type: string}}
    year: {name: year, in: query, description: "A calendar year in UTC, in place of from and to.", schema: {type: integer}}
    from: {name: from, in: query, description: "The first day, or an RFC 3339 time.", schema: {type: string}}
    to: {name: to, in: query, description: "The last day, or an RFC 3339 time that is left out.", schema: {type: string}}
    since: {name: since, in: query, description: "In place of from: a date, an RFC 3339 or Unix time, or a time ago such as 30m, 24h, 7d or 2w.", schema: {type: string}}
    token: {name: token, in: query, description: "An address, a symbol or native.", schema: {type: string, maxLength: 100}}
    type: {name: type, in: query, description: "BUY, SELL or SWAP, or several between commas.", schema: {type: string}}
    nature: {name: nature, in: query, description: "trade, transfer, own_transfer or income, or several between commas.", schema: {type: string}}
    min_usd: {name: min_usd, in: query, description: The least size. A signal of unknown size is left out., schema: {type: number}}
    max_usd: {name: max_usd, in: query, description: The greatest size. A signal of unknown size is left out., schema: {type: number}}
    owner: {name: owner, in: path, required: true, schema: {type: string}}
    period: {name: period, in: query, schema: {enum: [7d, 30d, all], default: 30d}}
    by: {name: by, in: query, description: "gain, volume, trades or win_rate. A minus before it puts the worst first.", schema: {type: string, default: gain}}
    min_trades: {name: min_trades, in: query, schema: {type: integer}}
  requestBodies:
    Reindex:
      content:
        application/json:
          schema: {type: object, additionalProperties: false, properties: {since: {$ref: "#/components/schemas/Since"}}}
  responses:
    Wallet:
      description: The wallet as it now stands.
      content: {application/json: {schema: {$ref: "#/components/schemas/Wallet"}}}
    AddedWallet:
      description: The wallet as it now stands.
      content:
        application/json:
          schema:
            allOf: [{$ref: "#/components/schemas/Wallet"}]
            properties:
              warning: {type: string, description: Present if the address fails its EIP-55 checksum.}
              chains: {type: array, items: {type: string}, description: "With the chain all, where the address is tracked. The reply is the wallet on the first."}
    AddedInBulk:
      description: The counts.
      content:
        application/json:
          schema: {type: object, properties: {added: {type: integer}, already_tracked: {type: integer}, warning: {type: string}}}
    Reindex:
      description: The line of wallets that wait for a reindex.
      content: {application/json: {schema: {$ref: "#/components/schemas/Reindex"}}}
    Error:
      description: >
        400 for a bad request, 401 for a wrong token, 403 when no token is configured, 404 for a wallet
        that is not tracked, 409 for one that is blacklisted or whose report is being derived again, 413 for a body over 64 KiB, and 503 when
        the database is away.
      content:
        application/json:
          schema: {type: object, properties: {error: {type: string}}}
  schemas:
    Since: {type: string, description: "A date as YYYY-MM-DD, an RFC 3339 time, or all."}
    Decimal: {type: [string, "null"], description: "An exact decimal, or null if unknown.", examples: ["-12.5"]}
    Particulars:
      type: object
      properties:
        chain: {type: [string, integer], description: "A name, an id, or all for every served chain. Without it, Ethereum or Solana by the address."}
        label: {type: string, maxLength: 200}
        owner: {type: string, maxLength: 200}
        since: {$ref: "#/components/schemas/Since"}
    NewWallet:
      allOf: [{$ref: "#/components/schemas/Particulars"}]
      required: [wallet]
      properties:
        wallet: {type: string}
    Nature: {enum: [trade, transfer, own_transfer, income]}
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
        unpriced: {type: integer, description: Rows of performance that the sum leaves out for want of a price or a cost.}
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
        owner: {type: string, description: Empty if it has none.}
        state: {enum: [queued, syncing, synced, failed, blacklisted, removed]}
        reason: {type: string, description: "Notes a blacklisting, the latest failure since the last success, or blocks that are to be read again."}
        first_block: {type: [integer, "null"]}
        last_block: {type: [integer, "null"]}
        synced_at: {type: [string, "null"], format: date-time}
        reindexing: {type: boolean}
        actions: {type: integer}
        transactions: {type: integer}
        quality: {enum: ["", tokens-only, no-internal, approximate, exact], description: The poorest with which any of its blocks was read; empty before the first.}
        partial: {type: boolean, description: "Its source could not see every movement, or a balance differs."}
        opening_lots: {type: integer, description: "Tokens held before first_block, at an unknown cost."}
        rederiving: {type: boolean, description: Its totals still follow an earlier release or an earlier owner.}
        balance_check: {$ref: "#/components/schemas/BalanceCheck"}
    BalanceCheck:
      type: object
      description: How the stored history compares with the chain's balances.
      properties:
        verdict: {enum: [agrees, differs, unchecked]}
        block: {type: [integer, "null"], description: Where they were last compared.}
        checked_at: {type: [string, "null"], format: date-time, description: When that was last tried.}
        error: {type: string, description: "Why that try failed, if it did."}
        inferred: {type: integer, description: "Opening lots that were worked back from the balance, and so had to agree with it."}
        differing: {type: integer, description: The tokens that differ.}
        differences:
          type: array
          description: The first 20 of them, the coin first. Quantities are in whole tokens.
          items:
            type: object
            properties:
              token: {type: string}
              symbol: {type: string}
              block: {type: integer}
              ledger: {type: string}
              chain: {type: string}
              difference: {type: string, description: The chain's quantity less the ledger's.}
    Reindex:
      type: object
      properties:
        left: {type: integer}
        retrying: {type: integer, description: Wallets that failed in their turn and are left to ordinary jobs.}
        current: {$ref: "#/components/schemas/Key"}
        reason: {type: string, description: The current wallet's latest fault.}
    Position:
      allOf: [{$ref: "#/components/schemas/Amount"}, {$ref: "#/components/schemas/Gain"}, {$ref: "#/components/schemas/Worth"}]
      properties:
        cost_usd: {$ref: "#/components/schemas/Decimal"}
    Worth:
      type: object
      properties:
        price_usd: {$ref: "#/components/schemas/Decimal", description: "The current price of a whole token."}
        priced_at: {type: [string, "null"], format: date-time, description: "When its service sampled it."}
        price_age_sec: {type: [integer, "null"]}
        value_usd: {$ref: "#/components/schemas/Decimal"}
        unrealized_usd: {$ref: "#/components/schemas/Decimal", description: "The value less the average cost."}
    Asset:
      allOf: [{$ref: "#/components/schemas/Key"}, {$ref: "#/components/schemas/Amount"}, {$ref: "#/components/schemas/Worth"}]
      properties:
        cost_usd: {$ref: "#/components/schemas/Decimal"}
    Totals:
      type: object
      properties:
        value_usd: {$ref: "#/components/schemas/Decimal"}
        unrealized_usd: {$ref: "#/components/schemas/Decimal"}
        unpriced_holdings: {type: integer, description: "Left out of the value and the unrealised gain."}
        uncosted_holdings: {type: integer, description: "Left out of the cost and the unrealised gain."}
    Owner:
      allOf: [{$ref: "#/components/schemas/Totals"}, {$ref: "#/components/schemas/Gain"}]
      properties:
        owner: {type: string}
        wallets: {type: integer}
        unsynced_wallets: {type: integer}
        partial_wallets: {type: integer, description: "Those of which movements are missing, or may be."}
        actions: {type: integer}
    Portfolio:
      allOf: [{$ref: "#/components/schemas/Totals"}, {$ref: "#/components/schemas/Gain"}]
      properties:
        owner: {type: string, description: "Empty unless all the wallets have the same."}
        cost_usd: {$ref: "#/components/schemas/Decimal"}
        priced_at: {type: [string, "null"], format: date-time, description: "The oldest price used."}
        unpriced_cost_usd: {$ref: "#/components/schemas/Decimal", description: "What the unpriced holdings are known to have cost."}
        uncosted_value_usd: {$ref: "#/components/schemas/Decimal", description: "What the uncosted holdings are known to be worth."}
        fees_usd: {$ref: "#/components/schemas/Decimal"}
        money_in_usd: {$ref: "#/components/schemas/Decimal", description: "Transfers received, income, and opening lots."}
        money_out_usd: {$ref: "#/components/schemas/Decimal", description: "Transfers sent."}
        unpriced_fees: {type: integer}
        unpriced_transfers: {type: integer}
        partial: {type: boolean, description: "Movements of a wallet are missing, or may be."}
        trading: {type: array, items: {$ref: "#/components/schemas/Trading"}, description: "A row for each period with trades."}
        holdings: {type: array, items: {$ref: "#/components/schemas/Asset"}, description: "The greatest value first."}
        wallets: {type: array, items: {$ref: "#/components/schemas/Wallet"}}
    DailyValue:
      type: object
      properties:
        day: {type: string, format: date}
        value_usd: {$ref: "#/components/schemas/Decimal"}
        holdings: {type: integer}
        unpriced_holdings: {type: integer, description: "Left out of the value."}
    Trading:
      type: object
      properties:
        period: {enum: [7d, 30d, all]}
        gain_usd: {$ref: "#/components/schemas/Decimal", description: "By average cost."}
        volume_usd: {$ref: "#/components/schemas/Decimal"}
        trades: {type: integer}
        wins: {type: integer}
        losses: {type: integer}
        win_rate: {$ref: "#/components/schemas/Decimal", description: "The share of wins among wins and losses, from 0 to 1."}
        unpriced_trades: {type: integer, description: "Left out of the gain or the volume, in whole or in part."}
    RankedOwner:
      allOf: [{$ref: "#/components/schemas/Trading"}]
      properties:
        rank: {type: integer}
        owner: {type: string}
        partial: {type: boolean, description: "Movements of the wallet, or of any of the owner's, are missing or may be."}
    RankedWallet:
      allOf: [{$ref: "#/components/schemas/Key"}, {$ref: "#/components/schemas/RankedOwner"}]
      properties:
        label: {type: string, description: "Absent if it has none."}
    ListedSignal:
      allOf: [{$ref: "#/components/schemas/Signal"}]
      properties:
        owner: {type: string}
        label: {type: string}
        value_usd: {$ref: "#/components/schemas/Decimal", description: "The greater of what came in and what went out."}
    Action:
      allOf: [{$ref: "#/components/schemas/Key"}, {$ref: "#/components/schemas/Place"}, {$ref: "#/components/schemas/Amount"}]
      properties:
        id: {type: string}
        tx_hash: {type: string}
        tx_index: {type: [integer, "null"]}
        kind: {enum: [move, fee]}
        usd_value: {$ref: "#/components/schemas/Decimal", description: The market value or the corrected one.}
        spam: {type: boolean}
        ignored: {type: boolean, description: A correction keeps it out of the ledger.}
        counterparty: {type: string, description: "Empty if the source shows none, or several."}
    Signal:
      allOf: [{$ref: "#/components/schemas/Key"}, {$ref: "#/components/schemas/Place"}]
      properties:
        id: {type: string}
        type: {enum: [BUY, SELL, SWAP]}
        nature: {$ref: "#/components/schemas/Nature"}
        actions: {type: array, items: {$ref: "#/components/schemas/Leg"}}
    TradeValue: {$ref: "#/components/schemas/Decimal", description: "The action's share of its trade's one value. Null outside a trade, and where a cost was carried over."}
    Leg:
      allOf: [{$ref: "#/components/schemas/Action"}]
      properties:
        trade_usd: {$ref: "#/components/schemas/TradeValue"}
    Booking:
      allOf: [{$ref: "#/components/schemas/Key"}, {$ref: "#/components/schemas/Place"}]
      properties:
        action_id: {type: string}
        token: {type: string}
        symbol: {type: string}
        decimals: {type: integer}
        opened: {type: boolean}
        nature: {enum: [trade, transfer, own_transfer, income, fee, opening]}
        trade_usd: {$ref: "#/components/schemas/TradeValue"}
        realized_usd: {$ref: "#/components/schemas/Decimal", description: By FIFO.}
        uncovered: {type: string, description: "The base units of a disposal that had no known cost."}
        lots:
          type: array
          items:
            type: object
            properties:
              action_id: {type: string, description: "The action that opened the lot, or the id of an opening lot."}
              block: {type: integer}
              amount: {type: string}
              cost_usd: {$ref: "#/components/schemas/Decimal"}
              own: {type: boolean, description: Present if the lot moved between the owner's wallets.}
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
    Reported:
      allOf: [{$ref: "#/components/schemas/Key"}]
      properties:
        owner: {type: string}
        action_id: {type: string}
        tx_hash: {type: string}
        block: {type: integer}
        token: {type: string}
        symbol: {type: string}
        quantity: {type: string, description: In whole tokens.}
        counterparty: {type: string}
        flags: {type: array, items: {enum: [unpriced, unknown_cost, opening_lot, oversold, carried, corrected]}}
    Disposal:
      allOf: [{$ref: "#/components/schemas/Reported"}]
      properties:
        nature: {enum: [trade, transfer, own_transfer, fee]}
        lot_id: {type: string, description: The action that first acquired the lot; empty for the part that no lot covered.}
        acquired_at: {type: [string, "null"], format: date-time}
        sold_at: {type: string, format: date-time}
        proceeds_usd: {$ref: "#/components/schemas/Decimal"}
        cost_usd: {$ref: "#/components/schemas/Decimal"}
        gain_usd: {$ref: "#/components/schemas/Decimal"}
        holding_days: {type: [integer, "null"]}
        term: {enum: ["", short, long]}
    Income:
      allOf: [{$ref: "#/components/schemas/Reported"}]
      properties:
        received_at: {type: string, format: date-time}
        value_usd: {$ref: "#/components/schemas/Decimal"}
    Correction:
      allOf: [{$ref: "#/components/schemas/Key"}]
      properties:
        id: {type: integer}
        kind: {enum: [price, nature, ignore, spam, cost]}
        scope: {enum: [action, token, counterparty]}
        target: {type: string, description: "An action's id, a token or an address."}
        usd: {type: string, description: "The price of a whole token, or the cost of amount base units."}
        amount: {type: string}
        acquired_at: {type: string, format: date-time}
        nature: {$ref: "#/components/schemas/Nature"}
        spam: {type: boolean}
        note: {type: string}
        created_at: {type: string, format: date-time}
        undone_at: {type: [string, "null"], format: date-time}
        standing: {enum: [in force, idle, superseded, undone]}

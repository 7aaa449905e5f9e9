# Bank transfers on any Cosmos chain: fees and block rewards too.
# With tx_only: true it leaves out the blocks' own, and runs faster.
events:
  - name: bank_transfers
    type: transfer
    columns:
      # Up to SDK 0.47, a multi-send's transfers name no sender. The coin_spent before them does.
      - {name: sender, fallback: {type: coin_spent, key: spender}}
      - {name: recipient}
      - {name: amount, type: coins}

  # A multi-send with several inputs has no one sender. This has what each of them paid.
  - name: bank_spends
    type: coin_spent
    columns:
      - {name: spender}
      - {name: amount, type: coins}

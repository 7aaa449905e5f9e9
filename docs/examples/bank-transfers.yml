# Bank transfers on any Cosmos chain: fees and block rewards too.
# With tx_only: true it leaves out the blocks' own, and runs faster.
events:
  - name: bank_transfers
    type: transfer
    columns:
      - {name: sender}
      - {name: recipient}
      - {name: amount, type: coins}

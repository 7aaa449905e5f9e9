# What relay_payments leaves out of each payment. Join the two on block_height, event_idx and record_idx.
events:
  - name: lava_payment_details
    type: lava_relay_payment
    tx_only: true
    suffixed: true
    columns:
      - {name: consumer, key: client, type: dictionary, index: true}
      - {name: project, key: projectID, type: dictionary} # From Lava v0.15.
      - {name: epoch, type: integer} # From v0.23.6.
      - {name: rewarded_cu, key: rewardedCU, type: integer} # From v0.25.

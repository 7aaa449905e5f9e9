# Lava's delegation, stake, report and jailing events. Copy the ones you want into config.yml.
events:
  - name: lava_delegations
    types: [lava_delegate_to_provider, lava_unbond_from_provider]
    tx_only: true
    columns:
      - {name: delegator}
      - {name: provider, type: dictionary}
      - {name: amount, type: coins}
      - {name: spec, key: chainID, type: dictionary, dictionary: chains} # Early versions only.

  - name: lava_redelegations
    type: lava_redelegate_between_providers
    tx_only: true
    columns:
      - {name: delegator}
      - {name: from_provider, type: dictionary}
      - {name: to_provider, type: dictionary}
      - {name: amount, type: coins}

  - name: lava_stakes
    types: [lava_stake_new_provider, lava_stake_update_provider]
    tx_only: true
    columns:
      - {name: provider, type: dictionary}
      - {name: spec, type: dictionary, dictionary: chains}
      - {name: stake, type: coins}
      - {name: applied_block, key: stakeAppliedBlock, type: integer}
      - {name: geolocation, type: integer}
      - {name: moniker}

  - name: lava_unstakes
    type: lava_provider_unstake_commit
    columns:
      - {name: provider, key: address, type: dictionary}
      - {name: spec, key: chainID, type: dictionary, dictionary: chains}
      - {name: stake, type: decimal} # In ulava, without its denom.
      - {name: moniker}

  - name: lava_provider_reports
    type: lava_provider_reported
    tx_only: true
    columns:
      - {name: provider, type: dictionary}
      - {name: spec, key: chainID, type: dictionary, dictionary: chains}
      - {name: project, type: dictionary}
      - {name: cu, type: integer}
      - {name: errors, type: integer}
      - {name: disconnections, type: integer}
      - {name: epoch, type: integer}
      - {name: complaint_in_epoch, key: total_complaint_this_epoch, type: integer}
      - {name: reported_at, key: timestamp, type: time}

  - name: lava_jailings
    types: [lava_provider_jailed, lava_provider_temporary_jailed]
    columns:
      - {name: provider, key: provider_address, type: dictionary}
      - {name: spec, key: chain_id, type: dictionary, dictionary: chains}
      - {name: complaint_cu, type: integer}
      - {name: serviced_cu, type: integer}
      - {name: duration}
      - {name: ends_at, key: end, type: time}

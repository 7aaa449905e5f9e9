-- +goose Up

-- Dates are jobs from here on, and snapshot_leases is no longer used.
-- A date whose dead letter was dismissed is not tried again until an operator asks.
ALTER TABLE snapshot_failures ADD COLUMN dismissed boolean NOT NULL DEFAULT false;

# Builds and pushes the image of any branch, on request.
name: Publish image

on: workflow_dispatch

permissions:
  contents: read
  id-token: write

jobs:
  publish:
    uses: ./.github/workflows/build.yml
    secrets:
      AWS_ROLE_ARN: ${{ secrets.AWS_ROLE_ARN }}

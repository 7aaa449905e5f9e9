# Pushes the image to Amazon ECR as :<commit> and :latest. It runs where the
# repository variable AWS_REGION and the secret AWS_ROLE_ARN are set.
name: Build image

on:
  push:
    branches: [main]
  workflow_call:
    secrets:
      AWS_ROLE_ARN:
        required: true

concurrency: image

permissions:
  contents: read
  id-token: write

jobs:
  image:
    if: vars.AWS_REGION != ''
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    env:
      REPOSITORY: ${{ vars.ECR_REPOSITORY || 'basalt' }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: aws-actions/configure-aws-credentials@v4
        with:
          role-to-assume: ${{ secrets.AWS_ROLE_ARN }}
          aws-region: ${{ vars.AWS_REGION }}
      - id: ecr
        uses: aws-actions/amazon-ecr-login@v2
      - id: commit
        name: Look for this commit's image
        run: |
          found=$(aws ecr batch-get-image --repository-name "$REPOSITORY" --image-ids "imageTag=$GITHUB_SHA" --query 'length(images)')
          echo "images=$found" >>"$GITHUB_OUTPUT"
          echo "version=$(git describe --tags --always)" >>"$GITHUB_OUTPUT"
      - if: steps.commit.outputs.images == '0'
        uses: docker/setup-buildx-action@v3
      - if: steps.commit.outputs.images == '0'
        uses: docker/build-push-action@v6
        with:
          context: .
          file: deploy/Dockerfile
          build-args: VERSION=${{ steps.commit.outputs.version }}
          push: true
          tags: |
            ${{ steps.ecr.outputs.registry }}/${{ env.REPOSITORY }}:${{ github.sha }}
            ${{ steps.ecr.outputs.registry }}/${{ env.REPOSITORY }}:latest
          cache-from: type=gha
          cache-to: type=gha,mode=max

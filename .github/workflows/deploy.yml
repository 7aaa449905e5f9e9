# Rolls an ECS service onto an image. The environment's variables ECS_CLUSTER,
# ECS_SERVICE and ECS_CONTAINER override the names below.
name: Deploy

on:
  workflow_dispatch:
    inputs:
      environment:
        type: choice
        options: [testnet, mainnet]
        required: true
      tag:
        description: Image tag
        default: latest
        required: true

concurrency: deploy-${{ inputs.environment }}

permissions:
  contents: read
  id-token: write

jobs:
  deploy:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    environment: ${{ inputs.environment }}
    env:
      REPOSITORY: ${{ vars.ECR_REPOSITORY || 'basalt' }}
      CLUSTER: ${{ vars.ECS_CLUSTER || format('basalt-{0}', inputs.environment) }}
      SERVICE: ${{ vars.ECS_SERVICE || 'indexer' }}
      CONTAINER: ${{ vars.ECS_CONTAINER || 'indexer' }}
      TAG: ${{ inputs.tag }}
    steps:
      - uses: aws-actions/configure-aws-credentials@v4
        with:
          role-to-assume: ${{ secrets.AWS_ROLE_ARN }}
          aws-region: ${{ vars.AWS_REGION }}
      - id: ecr
        uses: aws-actions/amazon-ecr-login@v2
      - id: image
        name: Pin the tag to its digest, and fetch the task definition in use
        run: |
          digest=$(aws ecr describe-images --repository-name "$REPOSITORY" --image-ids "imageTag=$TAG" --query 'imageDetails[0].imageDigest' --output text)
          echo "digest=$digest" >>"$GITHUB_OUTPUT"
          task=$(aws ecs describe-services --cluster "$CLUSTER" --services "$SERVICE" --query 'services[0].taskDefinition' --output text)
          aws ecs describe-task-definition --task-definition "$task" --query taskDefinition >task.json
      - id: task
        uses: aws-actions/amazon-ecs-render-task-definition@v1
        with:
          task-definition: task.json
          container-name: ${{ env.CONTAINER }}
          image: ${{ steps.ecr.outputs.registry }}/${{ env.REPOSITORY }}@${{ steps.image.outputs.digest }}
      - uses: aws-actions/amazon-ecs-deploy-task-definition@v2
        with:
          task-definition: ${{ steps.task.outputs.task-definition }}
          cluster: ${{ env.CLUSTER }}
          service: ${{ env.SERVICE }}
          wait-for-service-stability: true

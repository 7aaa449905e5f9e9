# Build from this folder: docker build -t basalt-graphql deploy/graphql
FROM node:20-bookworm-slim
WORKDIR /app
COPY .npmrc package.json package-lock.json ./
RUN npm ci
COPY *.js ./
ENV NODE_ENV=production GRAPHQL_HOST=0.0.0.0
USER node
EXPOSE 5000
CMD ["node", "server.js"]

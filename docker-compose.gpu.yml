# `make up GPU=1`: workers on an NVIDIA GPU.
services:
  worker:
    build:
      context: .
      args: {EXTRAS: "cluster,torch"}
    environment:
      CLAIMWATCH_DEVICE: gpu  # a worker that finds none stops, and does not crawl on the CPU
      CLAIMWATCH_MODEL: ${CLAIMWATCH_MODEL:-default}
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu, compute, utility]}

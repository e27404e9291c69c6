# The full image has a compiler, which Faust needs on Arm.
FROM python:3.11.16-trixie AS build
# `cluster,torch` for a GPU. torch brings CUDA as wheels, so the host needs only the driver.
ARG EXTRAS=cluster
RUN --mount=target=/source,rw \
    python -m venv /opt/claimwatch \
    && /opt/claimwatch/bin/pip install --no-cache-dir "/source[$EXTRAS]"

FROM python:3.11.16-slim-trixie
COPY --from=build /opt/claimwatch /opt/claimwatch
# A new volume takes the owner of the folder that it is mounted on.
RUN useradd --uid 10001 --create-home claimwatch \
    && install -d -o claimwatch -g claimwatch /data /provisioning
ENV PATH=/opt/claimwatch/bin:$PATH PYTHONUNBUFFERED=1 CLAIMWATCH_HOME=/data
USER 10001
WORKDIR /data
ENTRYPOINT ["claimwatch"]
CMD ["--help"]

# The cluster. Options: WORKERS=N, GPU=1.

COMPOSE ?= docker compose
STACK = $(COMPOSE) -f docker-compose.yml $(if $(filter 1,$(GPU)),-f docker-compose.gpu.yml)

.PHONY: up up-demo down

up: .env  ## Write .env if there is none, and start the cluster
	mkdir -p models
	@# A strict umask would hide these from ClickHouse, which runs as another user.
	chmod a+r deploy/clickhouse/*.xml
	$(STACK) up --build --detach --wait
	@echo "Grafana is up. Sign in as admin, with GRAFANA_ADMIN_PASSWORD from .env."

up-demo: up  ## Start the cluster, and replay the invented sample through it
	$(STACK) run --build --rm demo

down:  ## Stop the cluster. Its data stays
	$(STACK) --profile "*" down

# Never written twice, even by `make -B`: Grafana keeps the first password that it was given.
.env:
	@test -e $@ || { \
		set -eC; umask 077; \
		secret() { od -An -N24 -tx1 /dev/urandom | tr -d " \n"; }; \
		printf "%s\n" \
			"GRAFANA_ADMIN_PASSWORD=$$(secret)" \
			"CLAIMWATCH_GRAFANA_CLICKHOUSE_PASSWORD=$$(secret)" \
			"CLAIMWATCH_CLICKHOUSE_PASSWORD=$$(secret)" \
			"CLAIMWATCH_CLICKHOUSE_USER=claimwatch" \
			"CLAIMWATCH_CLICKHOUSE_URL=http://127.0.0.1:8123" > $@; \
		echo "Wrote $@, with new passwords."; \
	}

<!-- Grafana runs whatever SQL its users send, so its account can only read claimwatch's tables. -->
<clickhouse>
    <profiles>
        <grafana>
            <readonly>1</readonly>
            <max_execution_time>60</max_execution_time>
            <constraints>
                <!-- The plugin sets the first on every query, and the second over HTTP. -->
                <max_execution_time><changeable_in_readonly/></max_execution_time>
                <enable_http_compression><changeable_in_readonly/></enable_http_compression>
            </constraints>
        </grafana>
    </profiles>
    <users>
        <grafana>
            <password from_env="CLAIMWATCH_GRAFANA_CLICKHOUSE_PASSWORD"/>
            <networks><ip>::/0</ip></networks>
            <profile>grafana</profile>
            <grants><query>GRANT SELECT ON claimwatch.*</query></grants>
        </grafana>
    </users>
</clickhouse>

<clickhouse>
    <access_control_improvements>
        <!-- Without it, the server refuses to load the constraints in grafana-user.xml. -->
        <settings_constraints_replace_previous>true</settings_constraints_replace_previous>
    </access_control_improvements>
    <logger>
        <level>information</level>
        <console>true</console>
    </logger>
    <!-- These logs have no limit of size, and some would keep the ids of deleted posts. -->
    <query_log remove="remove"/>
    <text_log remove="remove"/>
    <trace_log remove="remove"/>
    <metric_log remove="remove"/>
    <asynchronous_metric_log remove="remove"/>
    <part_log remove="remove"/>
    <query_metric_log remove="remove"/>
</clickhouse>

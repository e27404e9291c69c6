<!-- Without a file of its own, the embedded engine loads any config.xml in the working folder. -->
<clickhouse>
    <mark_cache_size>134217728</mark_cache_size>
</clickhouse>

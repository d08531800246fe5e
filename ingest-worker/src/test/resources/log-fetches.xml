<!-- Shows a test how many records a worker has in hand. -->
<configuration>
  <appender name="err" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%level %msg%n</pattern>
    </encoder>
  </appender>
  <logger name="dev.tally" level="INFO"/>
  <logger name="org.apache.kafka.clients.consumer.internals.FetchCollector" level="TRACE"/>
  <root level="ERROR">
    <appender-ref ref="err"/>
  </root>
</configuration>

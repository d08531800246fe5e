# From the repository's root: docker build -f docker/Dockerfile -t tally .
FROM maven:3.9-eclipse-temurin-17 AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/root/.m2 \
    mvn --batch-mode --quiet -Dmaven.test.skip -DskipRelease --projects ingest-worker --also-make package \
    && mkdir /data /plugins

# No shell or package manager. It has glibc, which Kafka's compression libraries need.
FROM gcr.io/distroless/java17-debian13:nonroot
COPY --from=build /source/ingest-worker/target/tally.jar /tally.jar
COPY --from=build /plugins /plugins
# A volume mounted here takes this owner.
COPY --from=build --chown=65532:65532 /data /data
ENV LANG=C.UTF-8
USER 65532:65532
EXPOSE 8080
ENTRYPOINT ["java", "-XX:MaxRAMPercentage=65", "-XX:+ExitOnOutOfMemoryError", \
    "-cp", "/tally.jar:/plugins/*", "dev.tally.cli.Main"]
CMD ["run"]

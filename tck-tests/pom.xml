<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.parley</groupId>
    <artifactId>parley-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../pom.xml</relativePath>
  </parent>

  <artifactId>parley-tck-tests</artifactId>
  <name>Parley product tests</name>
  <description>The product from outside: its promises, crashes and packaging</description>

  <properties>
    <excludedGroups>slow</excludedGroups>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.parley</groupId>
      <artifactId>parley-server</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.5.1</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <systemPropertyVariables>
            <parley.jmsVersion>${jms.version}</parley.jmsVersion>
          </systemPropertyVariables>
        </configuration>
        <executions>
          <!-- The conformance suite once more, on the oldest API jar that Parley supports. -->
          <execution>
            <id>messaging-3.0</id>
            <phase>integration-test</phase>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <includes>
                <include>io/parley/tck/conformance/*Test.java</include>
              </includes>
              <classpathDependencyExcludes>jakarta.jms:jakarta.jms-api</classpathDependencyExcludes>
              <additionalClasspathDependencies>
                <dependency>
                  <groupId>jakarta.jms</groupId>
                  <artifactId>jakarta.jms-api</artifactId>
                  <version>3.0.0</version>
                </dependency>
              </additionalClasspathDependencies>
              <reportNameSuffix>messaging-3.0</reportNameSuffix>
              <systemPropertyVariables>
                <parley.jmsVersion>3.0.0</parley.jmsVersion>
              </systemPropertyVariables>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <argLine>${broker.flags}</argLine>
          <systemPropertyVariables>
            <parley.jar>${project.basedir}/../provider/server/target/parley.jar</parley.jar>
            <parley.testClasses>${project.build.testOutputDirectory}</parley.testClasses>
            <parley.brokerFlags>${broker.flags}</parley.brokerFlags>
            <org.slf4j.simpleLogger.defaultLogLevel>error</org.slf4j.simpleLogger.defaultLogLevel>
            <junit.jupiter.execution.timeout.default>5m</junit.jupiter.execution.timeout.default>
          </systemPropertyVariables>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>integration-test</goal>
              <goal>verify</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Adds the tests that need gcc, and a build of a separate project. With -Dgroups=slow, only those run. -->
    <profile>
      <id>slow</id>
      <properties>
        <excludedGroups/>
      </properties>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-invoker-plugin</artifactId>
            <version>3.10.1</version>
            <configuration>
              <cloneProjectsTo>${project.build.directory}/it</cloneProjectsTo>
              <localRepositoryPath>${project.build.directory}/repository</localRepositoryPath>
              <scope>test</scope>
              <goals>
                <goal>compile</goal>
                <goal>exec:exec</goal>
              </goals>
              <failIfNoProjects>true</failIfNoProjects>
              <streamLogsOnFailures>true</streamLogsOnFailures>
            </configuration>
            <executions>
              <execution>
                <goals>
                  <goal>install</goal>
                  <goal>run</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>

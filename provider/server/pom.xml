<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.parley</groupId>
    <artifactId>parley-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>parley-server</artifactId>
  <name>Parley server</name>
  <description>The command line and the console, packaged as parley.jar</description>

  <dependencies>
    <dependency>
      <groupId>io.parley</groupId>
      <artifactId>parley-broker</artifactId>
    </dependency>
    <dependency>
      <groupId>io.parley</groupId>
      <artifactId>parley-cluster</artifactId>
    </dependency>
    <dependency>
      <groupId>io.parley</groupId>
      <artifactId>parley-client</artifactId>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-codec-http</artifactId>
    </dependency>
    <dependency>
      <groupId>io.micrometer</groupId>
      <artifactId>micrometer-registry-prometheus</artifactId>
      <version>1.17.3</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>runtime</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- parley.jar inherits this manifest. ConnectionMetaData reads the version of the bundled API from it. -->
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <manifestSections>
              <manifestSection>
                <name>jakarta/jms/</name>
                <manifestEntries>
                  <Specification-Version>${jms.version}</Specification-Version>
                  <Implementation-Title>Jakarta Messaging API</Implementation-Title>
                  <Implementation-Version>${jms.version}</Implementation-Version>
                </manifestEntries>
              </manifestSection>
            </manifestSections>
          </archive>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <outputFile>${project.build.directory}/parley.jar</outputFile>
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <filters>
                <filter>
                  <artifact>*:*</artifact>
                  <excludes>
                    <exclude>META-INF/INDEX.LIST</exclude>
                    <exclude>META-INF/io.netty.versions.properties</exclude>
                    <exclude>**/module-info.class</exclude>
                  </excludes>
                </filter>
                <!-- Only Ratis's own transports use these, and Parley has another. -->
                <filter>
                  <artifact>org.apache.ratis:ratis-thirdparty-misc</artifact>
                  <excludes>
                    <exclude>META-INF/native/**</exclude>
                    <exclude>META-INF/native-image/**</exclude>
                    <exclude>META-INF/services/*grpc*</exclude>
                    <exclude>META-INF/services/reactor*</exclude>
                    <exclude>org/apache/ratis/thirdparty/io/grpc/**</exclude>
                    <exclude>org/apache/ratis/thirdparty/io/perfmark/**</exclude>
                    <exclude>org/apache/ratis/thirdparty/io/netty/bootstrap/**</exclude>
                    <exclude>org/apache/ratis/thirdparty/io/netty/channel/**</exclude>
                    <exclude>org/apache/ratis/thirdparty/io/netty/handler/**</exclude>
                    <exclude>org/apache/ratis/thirdparty/io/netty/internal/**</exclude>
                    <exclude>org/apache/ratis/thirdparty/io/netty/resolver/**</exclude>
                  </excludes>
                </filter>
              </filters>
              <transformers>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ServicesResourceTransformer"/>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ManifestResourceTransformer">
                  <mainClass>io.parley.server.Main</mainClass>
                  <manifestEntries>
                    <Add-Opens>java.base/java.lang.reflect</Add-Opens>
                    <Add-Exports>java.base/sun.nio.ch java.base/jdk.internal.ref</Add-Exports>
                    <Implementation-Version>${project.version}</Implementation-Version>
                    <Multi-Release>true</Multi-Release>
                  </manifestEntries>
                </transformer>
              </transformers>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>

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

  <artifactId>parley-server-example</artifactId>
  <packaging>war</packaging>
  <name>Parley example for an application server</name>
  <description>A message-driven bean, a data source and a dialog</description>

  <properties>
    <internal>true</internal>
  </properties>

  <dependencies>
    <!-- The classes come from parley.rar, so the application must not carry its own. -->
    <dependency>
      <groupId>io.parley</groupId>
      <artifactId>parley-client</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>jakarta.platform</groupId>
      <artifactId>jakarta.jakartaee-web-api</artifactId>
      <version>10.0.0</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <finalName>bank</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-war-plugin</artifactId>
        <version>3.5.1</version>
        <configuration>
          <packagingExcludes>WEB-INF/lib/**</packagingExcludes>
          <archive>
            <manifestEntries>
              <Dependencies>deployment.parley.rar</Dependencies>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>

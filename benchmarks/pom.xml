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

  <artifactId>parley-benchmarks</artifactId>
  <name>Parley benchmarks</name>
  <description>Parley and its peers on the same work</description>

  <dependencies>
    <dependency>
      <groupId>io.parley</groupId>
      <artifactId>parley-server</artifactId>
    </dependency>
  </dependencies>
</project>

<?xml version="1.0" encoding="UTF-8"?>
<!-- Activates the adapter on WildFly as soon as it is deployed. Other servers ignore this file. -->
<ironjacamar>
  <transaction-support>XATransaction</transaction-support>
  <connection-definitions>
    <!-- With tracking, WildFly destroys a connection that is still open when its transaction ends. -->
    <connection-definition class-name="io.parley.ra.ParleyManagedConnectionFactory"
                           jndi-name="java:/jms/ParleyConnectionFactory" pool-name="Parley" tracking="false">
      <xa-pool>
        <max-pool-size>64</max-pool-size>
      </xa-pool>
      <security>
        <application/>
      </security>
      <validation>
        <validate-on-match>true</validate-on-match>
      </validation>
      <!-- WildFly recovers only a factory that has a credential. This name stands for the factory's own login. -->
      <recovery>
        <recover-credential>
          <user-name>(configured)</user-name>
          <password>unused</password>
        </recover-credential>
      </recovery>
    </connection-definition>
  </connection-definitions>
</ironjacamar>

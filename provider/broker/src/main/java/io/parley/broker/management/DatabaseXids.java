package io.parley.broker.management;

/**
 * How databases print the branches of one XA transaction. A {@code *} stands for the qualifier, which differs for each.
 *
 * @param postgreSql the {@code gid} in {@code pg_prepared_xacts}
 * @param mariaDb the {@code data} of {@code XA RECOVER FORMAT='SQL'}
 * @param h2 the {@code transaction_name} in {@code information_schema.in_doubt}
 */
public record DatabaseXids(String postgreSql, String mariaDb, String h2) {}

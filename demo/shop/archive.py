"""Copies orders to a database."""

from dataclasses import asdict

from sqlalchemy import Column, Float, Integer, MetaData, String, Table, create_engine

from shop.orders import Order

metadata = MetaData()
archived_orders = Table(
    "orders",
    metadata,
    Column("number", Integer),
    Column("day", String),
    Column("customer", String),
    Column("product", String),
    Column("quantity", Integer),
    Column("price", Float),
)


def save_orders(orders: list[Order], database: str) -> int:
    with create_engine(database).begin() as connection:
        metadata.create_all(connection)
        connection.execute(archived_orders.insert(), [asdict(order) for order in orders])
    return len(orders)

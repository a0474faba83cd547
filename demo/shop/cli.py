"""The shop's commands."""

import click

from shop.archive import save_orders
from shop.forecast import weekly_demand
from shop.invoices import render_invoice
from shop.orders import find_order, load_orders
from shop.reports import revenue_by_product
from shop.shipping import book_parcel


@click.group()
def main() -> None:
    """Manage the shop's orders."""


@main.command()
def orders() -> None:
    """List the orders that have not been shipped."""
    for order in load_orders():
        if not order.shipped:
            click.echo(f"{order.number}  {order.customer:<12}  {order.quantity} x {order.product}")


@main.command()
@click.argument("number", type=int)
def invoice(number: int) -> None:
    """Print an order's invoice."""
    click.echo(render_invoice(find_order(number)))


@main.command()
@click.argument("number", type=int)
@click.option("--carrier", required=True, help="The address of the carrier's API.")
def ship(number: int, carrier: str) -> None:
    """Book a parcel, and print its tracking code."""
    click.echo(book_parcel(find_order(number), carrier))


@main.command()
def sales() -> None:
    """Show the revenue from each product."""
    click.echo(revenue_by_product(load_orders()))


@main.command()
def restock() -> None:
    """Estimate how much of each product next week needs."""
    click.echo(weekly_demand(load_orders()))


@main.command()
@click.argument("database")
def backup(database: str) -> None:
    """Copy the orders to a database, such as sqlite:///orders.db."""
    click.echo(f"Copied {save_orders(load_orders(), database)} orders.")

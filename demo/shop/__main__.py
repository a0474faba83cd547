from shop.cli import main

main(prog_name="shop")

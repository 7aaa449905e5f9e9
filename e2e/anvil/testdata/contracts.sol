// SPDX-License-Identifier: UNLICENSED
pragma solidity ^0.8.0;

// Token gives its whole supply to its maker, who also gets a tax on every transfer.
contract Token {
    string public symbol;
    uint8 public decimals;
    mapping(address => uint256) public balanceOf;
    mapping(address => mapping(address => uint256)) public allowance;

    address private maker = msg.sender;
    uint256 private taxPercent;

    event Transfer(address indexed from, address indexed to, uint256 amount);

    constructor(string memory symbol_, uint8 decimals_, uint256 taxPercent_) {
        symbol = symbol_;
        decimals = decimals_;
        taxPercent = taxPercent_;
        balanceOf[maker] = 1e9 * 10 ** decimals;
        emit Transfer(address(0), maker, balanceOf[maker]);
    }

    function approve(address spender, uint256 amount) external returns (bool) {
        allowance[msg.sender][spender] = amount;
        return true;
    }

    function transfer(address to, uint256 amount) external returns (bool) {
        return send(msg.sender, to, amount);
    }

    function transferFrom(address from, address to, uint256 amount) external returns (bool) {
        allowance[from][msg.sender] -= amount;
        return send(from, to, amount);
    }

    function send(address from, address to, uint256 amount) private returns (bool) {
        uint256 tax = from == maker ? 0 : amount * taxPercent / 100;
        if (tax > 0) {
            move(from, maker, tax);
        }
        move(from, to, amount - tax);
        return true;
    }

    function move(address from, address to, uint256 amount) private {
        balanceOf[from] -= amount;
        balanceOf[to] += amount;
        emit Transfer(from, to, amount);
    }
}

// WalletCode is what a contract wallet runs.
contract WalletCode {
    function execute(address to, uint256 value, bytes calldata data) external {
        (bool ok,) = to.call{value: value}(data);
        require(ok);
    }

    // undo pays and then fails, so that the trace shows a payment that never happened.
    function undo(address payable to) external {
        to.transfer(1 ether);
        revert();
    }

    function attempt(address payable to) external {
        try this.undo(to) {} catch {}
    }

    receive() external payable {}
}

// Wallet is a proxy, as most contract wallets are: every payment to it is repeated by a delegate call.
contract Wallet {
    address private immutable code = address(new WalletCode());

    fallback() external payable {
        (bool ok,) = code.delegatecall(msg.data);
        require(ok);
    }
}

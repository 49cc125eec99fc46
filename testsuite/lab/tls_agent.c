/*
 * Stands in for tlshd, which Debian 12 lacks. It answers the kernel's handshake upcalls without
 * any handshake, by giving both ends of a connection the same fixed TLS 1.3 keys, so that the
 * kernel's real record layer runs. That protects nothing: it is for the lab alone.
 *
 * Once it is listening, it prints the serial number of a key for the host's `tls_key=` option.
 */
#include <err.h>
#include <errno.h>
#include <linux/genetlink.h>
#include <linux/keyctl.h>
#include <linux/tls.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The numbers of linux/handshake.h, which came with Linux 6.4. */
enum {
	HANDSHAKE_CMD_ACCEPT = 2,
	HANDSHAKE_CMD_DONE = 3,
	HANDSHAKE_A_ACCEPT_SOCKFD = 1,
	HANDSHAKE_A_ACCEPT_HANDLER_CLASS = 2,
	HANDSHAKE_A_ACCEPT_MESSAGE_TYPE = 3,
	HANDSHAKE_A_DONE_STATUS = 1,
	HANDSHAKE_A_DONE_SOCKFD = 2,
	HANDSHAKE_A_DONE_REMOTE_AUTH = 3,
	HANDSHAKE_HANDLER_CLASS_TLSHD = 1,
	HANDSHAKE_MSG_TYPE_CLIENTHELLO = 1,
};

struct message {
	struct nlmsghdr header;
	struct genlmsghdr generic;
	char attributes[4096];
};

/* A run of netlink attributes, or the value of one. */
struct span {
	const char *bytes;
	size_t size;
};

static void begin_message(struct message *message, uint16_t family, uint8_t command)
{
	*message = (struct message){
		.header.nlmsg_len = NLMSG_LENGTH(GENL_HDRLEN),
		.header.nlmsg_type = family,
		.header.nlmsg_flags = NLM_F_REQUEST,
		.generic = { .cmd = command, .version = 1 },
	};
}

static void put_bytes(struct message *message, uint16_t type, const void *value, size_t size)
{
	struct nlattr attribute = { .nla_len = NLA_HDRLEN + size, .nla_type = type };
	char *end = (char *)message + message->header.nlmsg_len;

	memcpy(end, &attribute, sizeof(attribute));
	memcpy(end + NLA_HDRLEN, value, size);
	message->header.nlmsg_len += NLA_ALIGN(attribute.nla_len);
}

static void put_number(struct message *message, uint16_t type, uint32_t value)
{
	put_bytes(message, type, &value, sizeof(value));
}

static struct span attributes_of(const struct message *message)
{
	return (struct span){ message->attributes,
			      message->header.nlmsg_len - NLMSG_LENGTH(GENL_HDRLEN) };
}

static struct span find(struct span attributes, uint16_t type)
{
	struct nlattr header;

	for (size_t at = 0; at + NLA_HDRLEN <= attributes.size; at += NLA_ALIGN(header.nla_len)) {
		const char *value = attributes.bytes + at + NLA_HDRLEN;

		memcpy(&header, attributes.bytes + at, sizeof(header));
		if ((header.nla_type & NLA_TYPE_MASK) == type)
			return (struct span){ value, header.nla_len - NLA_HDRLEN };
	}
	errx(1, "the kernel's reply lacks attribute %u", type);
}

static uint32_t find_number(struct span attributes, uint16_t type)
{
	struct span value = find(attributes, type);
	uint32_t number = 0;

	/* Some have 16 bits; the guest is little-endian. */
	memcpy(&number, value.bytes, value.size < sizeof(number) ? value.size : sizeof(number));
	return number;
}

/* Replaces a request by its reply. Returns the kernel's errno, or 0. */
static int ask(int netlink, struct message *message)
{
	const struct nlmsgerr *verdict = NLMSG_DATA(&message->header);

	if (send(netlink, message, message->header.nlmsg_len, 0) < 0 ||
	    recv(netlink, message, sizeof(*message), 0) < 0)
		err(1, "netlink");
	return message->header.nlmsg_type == NLMSG_ERROR ? -verdict->error : 0;
}

static int open_netlink(void)
{
	struct sockaddr_nl self = { .nl_family = AF_NETLINK };
	int netlink = socket(AF_NETLINK, SOCK_RAW, NETLINK_GENERIC);

	if (netlink < 0 || bind(netlink, (struct sockaddr *)&self, sizeof(self)))
		err(1, "netlink");
	return netlink;
}

/* Has `upcalls` join the group that is told of handshakes, and returns the family's number. */
static uint16_t subscribe(int upcalls)
{
	struct message message;
	struct span groups;
	uint32_t group;

	begin_message(&message, GENL_ID_CTRL, CTRL_CMD_GETFAMILY);
	put_bytes(&message, CTRL_ATTR_FAMILY_NAME, "handshake", sizeof("handshake"));
	if (ask(upcalls, &message))
		errx(1, "this kernel makes no handshake upcalls");

	/* Groups are listed from 1, in the order of the handler classes. */
	groups = find(attributes_of(&message), CTRL_ATTR_MCAST_GROUPS);
	group = find_number(find(groups, HANDSHAKE_HANDLER_CLASS_TLSHD + 1),
			    CTRL_ATTR_MCAST_GRP_ID);
	if (setsockopt(upcalls, SOL_NETLINK, NETLINK_ADD_MEMBERSHIP, &group, sizeof(group)))
		err(1, "joining the handshake group");
	return find_number(attributes_of(&message), CTRL_ATTR_FAMILY_ID);
}

static void install_key(int connection, int direction, bool is_from_client)
{
	struct tls12_crypto_info_aes_gcm_128 cipher = {
		.info = { .version = TLS_1_3_VERSION, .cipher_type = TLS_CIPHER_AES_GCM_128 },
	};

	memset(cipher.key, is_from_client ? 'c' : 's', sizeof(cipher.key));
	if (setsockopt(connection, SOL_TLS, direction, &cipher, sizeof(cipher)))
		err(1, "installing a key");
}

/* A record that arrives before the keys do waits in the socket, so either end may be first. */
static void secure(int connection, bool is_client)
{
	if (setsockopt(connection, SOL_TCP, TCP_ULP, "tls", sizeof("tls")))
		err(1, "turning TLS on");
	install_key(connection, TLS_TX, is_client);
	install_key(connection, TLS_RX, !is_client);
}

/* Returns false when no handshake is waiting. */
static bool answer_upcall(int netlink, uint16_t family, uint32_t key)
{
	struct message message;
	uint32_t connection, type;

	begin_message(&message, family, HANDSHAKE_CMD_ACCEPT);
	put_number(&message, HANDSHAKE_A_ACCEPT_HANDLER_CLASS, HANDSHAKE_HANDLER_CLASS_TLSHD);
	if (ask(netlink, &message))
		return false;
	connection = find_number(attributes_of(&message), HANDSHAKE_A_ACCEPT_SOCKFD);
	type = find_number(attributes_of(&message), HANDSHAKE_A_ACCEPT_MESSAGE_TYPE);
	secure(connection, type == HANDSHAKE_MSG_TYPE_CLIENTHELLO);

	begin_message(&message, family, HANDSHAKE_CMD_DONE);
	message.header.nlmsg_flags |= NLM_F_ACK;
	put_number(&message, HANDSHAKE_A_DONE_STATUS, 0);
	put_number(&message, HANDSHAKE_A_DONE_SOCKFD, connection);
	put_number(&message, HANDSHAKE_A_DONE_REMOTE_AUTH, key);
	errno = ask(netlink, &message);
	if (errno)
		err(1, "ending a handshake");
	close(connection);
	return true;
}

int main(void)
{
	int upcalls = open_netlink(), requests = open_netlink();
	uint16_t family = subscribe(upcalls);
	struct message notice;

	/* NVMe wants a key to name, but only a real handshake would read it. */
	long key = syscall(SYS_add_key, "user", "ntap lab", "-", 1, KEY_SPEC_PROCESS_KEYRING);

	if (key < 0)
		err(1, "adding a key");
	printf("%ld\n", key);
	fflush(stdout);

	while (recv(upcalls, &notice, sizeof(notice), 0) >= 0) {
		while (answer_upcall(requests, family, key))
			continue;
	}
	err(1, "waiting for an upcall");
}

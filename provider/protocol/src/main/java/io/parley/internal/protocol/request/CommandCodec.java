package io.parley.internal.protocol.request;

import io.parley.internal.protocol.Address;
import io.parley.internal.protocol.Declarations;
import io.parley.internal.protocol.DialogHandle;
import io.parley.internal.protocol.GroupKey;
import io.parley.internal.protocol.TaggedCodec;
import io.parley.internal.protocol.Wire;

/** The tag and the reader of each command. */
public final class CommandCodec {
    public static final TaggedCodec<Command> CODEC = new TaggedCodec<Command>()
            .with(1, Command.Hello.class, Command.Hello::read)
            .with(2, Command.OpenSession.class, Command.OpenSession::read)
            .with(3, Command.CloseSession.class, in -> new Command.CloseSession(Wire.readCount(in)))
            .with(4, Command.OpenConsumer.class, Command.OpenConsumer::read)
            .with(5, Command.CloseConsumer.class, in -> new Command.CloseConsumer(Wire.readCount(in)))
            .with(6, Command.Send.class, Command.Send::read)
            .with(7, Command.Fetch.class, Command.Fetch::read)
            .with(8, Command.Commit.class, Command.Commit::read)
            .with(9, Command.Rollback.class, in -> new Command.Rollback(Wire.readCount(in), in.readBoolean()))
            .with(
                    10,
                    Command.Browse.class,
                    in -> new Command.Browse(Wire.readCount(in), Wire.readOptional(in, ConsumerSource::read)))
            .with(11, Command.CheckSend.class, in -> new Command.CheckSend(Address.read(in)))
            .with(12, Command.CreateTemporary.class, in -> new Command.CreateTemporary(Address.read(in)))
            .with(13, Command.DeleteTemporary.class, in -> new Command.DeleteTemporary(Address.read(in)))
            .with(14, Command.Unsubscribe.class, in -> new Command.Unsubscribe(Wire.readString(in)))
            .with(15, Command.SetClientId.class, in -> new Command.SetClientId(Wire.readString(in)))
            .with(16, Command.Preview.class, in -> new Command.Preview(Wire.readRequestList(in, Action.CODEC::read)))
            .with(17, Command.Declare.class, in -> new Command.Declare(Declarations.read(in), in.readBoolean()))
            .with(18, Command.GetCatalog.class, in -> new Command.GetCatalog())
            .with(19, Command.FindDialog.class, in -> new Command.FindDialog(DialogHandle.read(in)))
            .with(20, Command.ListDialogs.class, in -> new Command.ListDialogs(GroupKey.read(in)))
            .with(21, Command.CheckBegin.class, Command.CheckBegin::read)
            .with(22, Command.Ping.class, Command.Ping::read)
            .with(23, XaCommand.Start.class, XaCommand.Start::read)
            .with(24, XaCommand.HandOver.class, XaCommand.HandOver::read)
            .with(25, XaCommand.Settle.class, XaCommand.Settle::read)
            .with(26, XaCommand.Recover.class, in -> new XaCommand.Recover())
            .with(27, Command.ConfirmRefusal.class, in -> new Command.ConfirmRefusal(Wire.readNumber(in)))
            .with(28, Command.Manage.class, Command.Manage::read)
            .with(29, Command.Locate.class, in -> new Command.Locate())
            .with(30, Command.Drop.class, in -> new Command.Drop(Declarations.read(in)))
            .with(31, Command.ReportFailure.class, Command.ReportFailure::read)
            .with(36, Command.Acknowledge.class, in -> new Command.Acknowledge(Wire.readNumber(in), Wire.readCount(in)))
            .with(37, Command.Route.class, in -> new Command.Route(RouteFrame.CODEC.read(in)));

    private CommandCodec() {}
}
